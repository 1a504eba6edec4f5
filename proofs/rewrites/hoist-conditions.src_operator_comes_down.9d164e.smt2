; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_operator_comes_down refines @src_operator_comes_down
; command: uniprove verify specs/rewrites/hoist-conditions.ll
; source IR: sha256 837e8dccea9dfdd2ebf5d1b8a2a80b8baa66aa6e46fa919bfc5d56b1741e6985
; target IR: sha256 837e8dccea9dfdd2ebf5d1b8a2a80b8baa66aa6e46fa919bfc5d56b1741e6985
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
; input: "../../specs/rewrites/hoist-conditions.ll" sha256 837e8dccea9dfdd2ebf5d1b8a2a80b8baa66aa6e46fa919bfc5d56b1741e6985
; digest: sha256 b727491c1841f5fb9f0e2ed9373ab3182d48da1a9cb198a5bfe61f5af5fc58b6

; obligation 1: %f does not refine %f, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |runs.then(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!7 () Bool (and |runs.then(lane.a)| |is.active(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!9 () Bool (and |is.active(lane.a)| |runs.entry(lane.a)|))
(define-fun t!10 () Bool (not t!7))
(define-fun t!11 () Bool (or t!9 t!10))
(declare-const |runs.then(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!14 () Bool (and |runs.then(first.lane)| |is.active(first.lane)|))
(define-fun t!15 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!16 () Bool (not t!15))
(define-fun t!17 () Bool (and t!14 t!16))
(define-fun t!18 () Bool (or t!10 t!17))
(define-fun t!19 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!20 () Bool (not t!19))
(define-fun t!21 () Bool (and t!14 t!20))
(declare-const |runs.then(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!24 () Bool (and |runs.then(lane.b)| |is.active(lane.b)|))
(define-fun t!25 () Bool (not t!24))
(define-fun t!26 () Bool (or t!21 t!25))
(define-fun t!27 () Bool (not t!14))
(define-fun t!28 () Bool (or t!14 t!27))
(declare-const |runs.entry(first.lane)| Bool)
(define-fun t!30 () Bool (and |is.active(first.lane)| |runs.entry(first.lane)|))
(define-fun t!31 () Bool (or t!27 t!30))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!33 () Bool (and |is.active(lane.b)| |runs.entry(lane.b)|))
(define-fun t!34 () Bool (or t!25 t!33))
(define-fun t!35 () Bool (= |first.lane| |lane.a|))
(define-fun t!36 () Bool (not t!35))
(define-fun t!37 () Bool (= |runs.then(lane.a)| |runs.then(first.lane)|))
(define-fun t!38 () Bool (or t!36 t!37))
(define-fun t!39 () Bool (= |lane.a| |lane.b|))
(define-fun t!40 () Bool (= |runs.then(lane.a)| |runs.then(lane.b)|))
(define-fun t!41 () Bool (not t!39))
(define-fun t!42 () Bool (or t!40 t!41))
(define-fun t!43 () Bool (= |first.lane| |lane.b|))
(define-fun t!44 () Bool (= |runs.then(first.lane)| |runs.then(lane.b)|))
(define-fun t!45 () Bool (not t!43))
(define-fun t!46 () Bool (or t!44 t!45))
(define-fun t!47 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!48 () Bool (or t!36 t!47))
(define-fun t!49 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!50 () Bool (or t!41 t!49))
(define-fun t!51 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!52 () Bool (or t!45 t!51))
(define-fun t!53 () Bool (= |runs.entry(lane.a)| |runs.entry(first.lane)|))
(define-fun t!54 () Bool (or t!36 t!53))
(define-fun t!55 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!56 () Bool (or t!41 t!55))
(define-fun t!57 () Bool (= |runs.entry(first.lane)| |runs.entry(lane.b)|))
(define-fun t!58 () Bool (or t!45 t!57))
(define-fun t!60 () (_ BitVec 32) (bvadd |%v(first.lane)| (_ bv1 32)))
(define-fun t!61 () Bool (distinct t!60 t!60))
(assert t!7)
(assert t!61)
(assert t!11)
(assert t!18)
(assert t!26)
(assert t!28)
(assert |runs.entry(lane.a)|)
(assert t!31)
(assert t!34)
(assert |runs.entry(first.lane)|)
(assert |runs.entry(lane.b)|)
(assert t!38)
(assert t!42)
(assert t!46)
(assert t!48)
(assert t!50)
(assert t!52)
(assert t!54)
(assert t!56)
(assert t!58)
(check-sat)
