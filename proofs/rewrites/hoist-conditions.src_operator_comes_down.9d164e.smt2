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
; digest: sha256 caca929b2bd5ff0d0719d98d2cc74e79d86e487d5e677fa669c046b22c0cfe16

; obligation 1: %f does not refine %f, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |runs.then(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.then(lane.a)| |is.active(lane.a)|))
(define-fun t!7 () Bool (not t!6))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!9 () Bool (and |is.active(lane.a)| |runs.entry(lane.a)|))
(define-fun t!10 () Bool (or t!7 t!9))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(define-fun t!13 () (_ BitVec 32) (bvadd |%v(first.lane)| (_ bv1 32)))
(define-fun t!14 () Bool (distinct t!13 t!13))
(declare-const |runs.then(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!17 () Bool (and |runs.then(first.lane)| |is.active(first.lane)|))
(define-fun t!18 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!19 () Bool (not t!18))
(define-fun t!20 () Bool (and t!17 t!19))
(define-fun t!21 () Bool (or t!7 t!20))
(define-fun t!22 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!23 () Bool (not t!22))
(define-fun t!24 () Bool (and t!17 t!23))
(declare-const |runs.then(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!27 () Bool (and |runs.then(lane.b)| |is.active(lane.b)|))
(define-fun t!28 () Bool (not t!27))
(define-fun t!29 () Bool (or t!24 t!28))
(define-fun t!30 () Bool (not t!17))
(define-fun t!31 () Bool (or t!17 t!30))
(declare-const |runs.entry(first.lane)| Bool)
(define-fun t!33 () Bool (and |is.active(first.lane)| |runs.entry(first.lane)|))
(define-fun t!34 () Bool (or t!30 t!33))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!36 () Bool (and |is.active(lane.b)| |runs.entry(lane.b)|))
(define-fun t!37 () Bool (or t!28 t!36))
(define-fun t!38 () Bool (= |lane.a| |first.lane|))
(define-fun t!39 () Bool (= |runs.then(lane.a)| |runs.then(first.lane)|))
(define-fun t!40 () Bool (not t!38))
(define-fun t!41 () Bool (or t!39 t!40))
(define-fun t!42 () Bool (= |lane.a| |lane.b|))
(define-fun t!43 () Bool (= |runs.then(lane.a)| |runs.then(lane.b)|))
(define-fun t!44 () Bool (not t!42))
(define-fun t!45 () Bool (or t!43 t!44))
(define-fun t!46 () Bool (= |lane.b| |first.lane|))
(define-fun t!47 () Bool (= |runs.then(first.lane)| |runs.then(lane.b)|))
(define-fun t!48 () Bool (not t!46))
(define-fun t!49 () Bool (or t!47 t!48))
(define-fun t!50 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!51 () Bool (or t!40 t!50))
(define-fun t!52 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!53 () Bool (or t!44 t!52))
(define-fun t!54 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!55 () Bool (or t!48 t!54))
(define-fun t!56 () Bool (= |runs.entry(lane.a)| |runs.entry(first.lane)|))
(define-fun t!57 () Bool (or t!40 t!56))
(define-fun t!58 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!59 () Bool (or t!44 t!58))
(define-fun t!60 () Bool (= |runs.entry(first.lane)| |runs.entry(lane.b)|))
(define-fun t!61 () Bool (or t!48 t!60))
(assert t!6)
(assert t!14)
(assert t!10)
(assert t!21)
(assert t!29)
(assert t!31)
(assert |runs.entry(lane.a)|)
(assert t!34)
(assert t!37)
(assert |runs.entry(first.lane)|)
(assert |runs.entry(lane.b)|)
(assert t!41)
(assert t!45)
(assert t!49)
(assert t!51)
(assert t!53)
(assert t!55)
(assert t!57)
(assert t!59)
(assert t!61)
(check-sat)
