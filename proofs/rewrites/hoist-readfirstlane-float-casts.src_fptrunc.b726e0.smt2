; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_fptrunc refines @src_fptrunc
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
; digest: sha256 1f6bddb284292e21a1aaab730938963fcd15e3cc4405c4b2fa61e14dad9a51ee

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 64))
(declare-const |fptrunc double float(%v)| (_ BitVec 32))
(declare-const |%v.poison(first.lane)| Bool)
(define-fun t!7 () Bool (distinct |fptrunc double float(%v)| |fptrunc double float(%v)|))
(define-fun t!8 () Bool (or |%v.poison(first.lane)| t!7))
(define-fun t!9 () Bool (not |%v.poison(first.lane)|))
(define-fun t!10 () Bool (and t!8 t!9))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!13 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!16 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!17 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!18 () Bool (not t!17))
(define-fun t!19 () Bool (and t!16 t!18))
(define-fun t!20 () Bool (not t!13))
(define-fun t!21 () Bool (or t!19 t!20))
(define-fun t!22 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!23 () Bool (not t!22))
(define-fun t!24 () Bool (and t!16 t!23))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!27 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!28 () Bool (not t!27))
(define-fun t!29 () Bool (or t!24 t!28))
(define-fun t!30 () Bool (not t!16))
(define-fun t!31 () Bool (or t!16 t!30))
(define-fun t!32 () Bool (= |lane.a| |first.lane|))
(define-fun t!33 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!34 () Bool (not t!32))
(define-fun t!35 () Bool (or t!33 t!34))
(define-fun t!36 () Bool (= |lane.a| |lane.b|))
(define-fun t!37 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!38 () Bool (not t!36))
(define-fun t!39 () Bool (or t!37 t!38))
(define-fun t!40 () Bool (= |lane.b| |first.lane|))
(define-fun t!41 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!42 () Bool (not t!40))
(define-fun t!43 () Bool (or t!41 t!42))
(define-fun t!44 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!45 () Bool (or t!34 t!44))
(define-fun t!46 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!47 () Bool (or t!38 t!46))
(define-fun t!48 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!49 () Bool (or t!42 t!48))
(assert t!13)
(assert t!10)
(assert |runs.0(lane.a)|)
(assert t!21)
(assert t!29)
(assert t!31)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!35)
(assert t!39)
(assert t!43)
(assert t!45)
(assert t!47)
(assert t!49)
(check-sat)
