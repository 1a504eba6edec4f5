; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_fptoui refines @src_fptoui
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
; digest: sha256 b91a3a98a6d0fa2621ea7d99ef8e7d88b52a5dd3ebf7f0fc72f2069274fbf326

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(declare-const |%v.poison(first.lane)| Bool)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!8 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!11 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!12 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!13 () Bool (not t!12))
(define-fun t!14 () Bool (and t!11 t!13))
(define-fun t!15 () Bool (not t!8))
(define-fun t!16 () Bool (or t!14 t!15))
(define-fun t!17 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!18 () Bool (not t!17))
(define-fun t!19 () Bool (and t!11 t!18))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!22 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!23 () Bool (not t!22))
(define-fun t!24 () Bool (or t!19 t!23))
(define-fun t!25 () Bool (not t!11))
(define-fun t!26 () Bool (or t!11 t!25))
(define-fun t!27 () Bool (= |first.lane| |lane.a|))
(define-fun t!28 () Bool (not t!27))
(define-fun t!29 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!30 () Bool (or t!28 t!29))
(define-fun t!31 () Bool (= |lane.a| |lane.b|))
(define-fun t!32 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!33 () Bool (not t!31))
(define-fun t!34 () Bool (or t!32 t!33))
(define-fun t!35 () Bool (= |first.lane| |lane.b|))
(define-fun t!36 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!37 () Bool (not t!35))
(define-fun t!38 () Bool (or t!36 t!37))
(define-fun t!39 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!40 () Bool (or t!28 t!39))
(define-fun t!41 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!42 () Bool (or t!33 t!41))
(define-fun t!43 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!44 () Bool (or t!37 t!43))
(declare-const |fptoui to i32 misfits float i1(%v)| Bool)
(define-fun t!46 () Bool (or |%v.poison(first.lane)| |fptoui to i32 misfits float i1(%v)|))
(declare-const |fptoui float i32(%v)| (_ BitVec 32))
(define-fun t!48 () Bool (distinct |fptoui float i32(%v)| |fptoui float i32(%v)|))
(define-fun t!49 () Bool (or t!46 t!48))
(define-fun t!50 () Bool (not t!46))
(define-fun t!51 () Bool (and t!49 t!50))
(assert t!8)
(assert t!51)
(assert |runs.0(lane.a)|)
(assert t!16)
(assert t!24)
(assert t!26)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!30)
(assert t!34)
(assert t!38)
(assert t!40)
(assert t!42)
(assert t!44)
(check-sat)
