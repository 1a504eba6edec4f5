; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_fptosi refines @src_fptosi
; command: uniprove verify specs/rewrites/hoist-readfirstlane-float-casts.ll
; source IR: sha256 1811045b410486509653ca04db6ae114e0578005a722f37ef838a614e2acd247
; target IR: sha256 1811045b410486509653ca04db6ae114e0578005a722f37ef838a614e2acd247
; assumption: target gfx90a (target-cpu)
; assumption: wave 64 (gfx90a)
; assumption: any block shape
; assumption: the last block of each dimension may be partial (nothing promises otherwise)
; assumption: thread ids may be spread over lanes in any way
; assumption: any set of lanes may enter
; premise: lanes rejoin after a branch and at a loop's exit
; premise: a float operation gives equal bits for equal operands
; premise: there are no data races
; premise: arguments and memory hold no undef from outside
; trusted: the reading of the input, and the encoding of each operation's meaning
; trusted: threads fill lanes in linear order, an equation over the integers and so at every width
; trusted: block sizes lie within the bounds found by enumerating the shapes that the assumptions allow
; trusted: constant folding, local identities such as x + 0 = x, and unsigned bounds from intervals
; trusted: each application of an unknown function is a variable, equal to another where their arguments are; so may be a wide product, in either order of its factors, a quotient or a remainder
; trusted: sums and products of n-bit words are those of the integers, modulo 2^n
; trusted: a query holds instances of the lemmas before it, and its sums are in the normal forms that they give
; trusted: values of the same form, with operands that refine, refine; and by induction so does the whole run
; trusted: data flow: which loop phis and opaque results are uniform, and which loops lanes leave together
; proved by: uniprove 0.1.0, Z3 5.5.0.0
; input: "../../specs/rewrites/hoist-readfirstlane-float-casts.ll" sha256 1811045b410486509653ca04db6ae114e0578005a722f37ef838a614e2acd247
; digest: sha256 fa407b06f1adaba45003829fa6bd93559459f9f86518f0c2c52469a2b935f8cb

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(declare-const |fptosi float i32(%v)| (_ BitVec 32))
(declare-const |fptosi to i32 misfits float i1(%v)| Bool)
(declare-const |%v.poison(first.lane)| Bool)
(define-fun t!8 () Bool (or |fptosi to i32 misfits float i1(%v)| |%v.poison(first.lane)|))
(define-fun t!9 () Bool (distinct |fptosi float i32(%v)| |fptosi float i32(%v)|))
(define-fun t!10 () Bool (or t!8 t!9))
(define-fun t!11 () Bool (not t!8))
(define-fun t!12 () Bool (and t!10 t!11))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!15 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!18 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!19 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!20 () Bool (not t!19))
(define-fun t!21 () Bool (and t!18 t!20))
(define-fun t!22 () Bool (not t!15))
(define-fun t!23 () Bool (or t!21 t!22))
(define-fun t!24 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!25 () Bool (not t!24))
(define-fun t!26 () Bool (and t!18 t!25))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!29 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!30 () Bool (not t!29))
(define-fun t!31 () Bool (or t!26 t!30))
(define-fun t!32 () Bool (not t!18))
(define-fun t!33 () Bool (or t!18 t!32))
(define-fun t!34 () Bool (= |lane.a| |first.lane|))
(define-fun t!35 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!36 () Bool (not t!34))
(define-fun t!37 () Bool (or t!35 t!36))
(define-fun t!38 () Bool (= |lane.a| |lane.b|))
(define-fun t!39 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!40 () Bool (not t!38))
(define-fun t!41 () Bool (or t!39 t!40))
(define-fun t!42 () Bool (= |lane.b| |first.lane|))
(define-fun t!43 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!44 () Bool (not t!42))
(define-fun t!45 () Bool (or t!43 t!44))
(define-fun t!46 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!47 () Bool (or t!36 t!46))
(define-fun t!48 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!49 () Bool (or t!40 t!48))
(define-fun t!50 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!51 () Bool (or t!44 t!50))
(assert t!15)
(assert t!12)
(assert |runs.0(lane.a)|)
(assert t!23)
(assert t!31)
(assert t!33)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!37)
(assert t!41)
(assert t!45)
(assert t!47)
(assert t!49)
(assert t!51)
(check-sat)
