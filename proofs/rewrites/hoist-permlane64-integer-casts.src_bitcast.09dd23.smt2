; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_bitcast refines @src_bitcast
; command: uniprove verify specs/rewrites/hoist-permlane64-integer-casts.ll
; source IR: sha256 35d864ef301eba85f07d41de6de9bef430aa027b0145660471319886c5645639
; target IR: sha256 35d864ef301eba85f07d41de6de9bef430aa027b0145660471319886c5645639
; assumption: target gfx1100 (target-cpu)
; assumption: wave 64 (+wavefrontsize64)
; assumption: any block shape
; assumption: the last block of each dimension may be partial (nothing promises otherwise)
; assumption: thread ids may be spread over lanes in any way
; assumption: any set of lanes may enter
; premise: lanes rejoin after a branch and at a loop's exit
; premise: a float operation gives equal bits for equal operands
; premise: there are no data races
; premise: arguments and memory hold no undef from outside
; premise: reading an inactive lane gives poison, as does a divergent operand that must be uniform, and a member of a mask that never entered has exited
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
; input: "../../specs/rewrites/hoist-permlane64-integer-casts.ll" sha256 35d864ef301eba85f07d41de6de9bef430aa027b0145660471319886c5645639
; digest: sha256 8740e5679a085ef2e76b9a6ae38cfcee8ac5de2f41f0934ade5bcd282acd711b

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!5 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!6 () (_ BitVec 6) (bvxor |lane.a| (_ bv32 6)))
(declare-const |%v[1](_)| (_ BitVec 16))
(declare-const |%v[1].poison(_)| Bool)
(declare-const |is.active(_)| Bool)
(declare-const |runs.0(_)| Bool)
(define-fun t!11 () Bool (and |is.active(_)| |runs.0(_)|))
(define-fun t!12 () Bool (not t!11))
(define-fun t!13 () Bool (or |%v[1].poison(_)| t!12))
(declare-const |%v[0](_)| (_ BitVec 16))
(declare-const |%v[0].poison(_)| Bool)
(define-fun t!16 () Bool (or t!12 |%v[0].poison(_)|))
(define-fun t!17 () Bool (= |lane.a| t!6))
(define-fun t!18 () Bool (= |runs.0(lane.a)| |runs.0(_)|))
(define-fun t!19 () Bool (not t!17))
(define-fun t!20 () Bool (or t!18 t!19))
(define-fun t!21 () Bool (= |is.active(lane.a)| |is.active(_)|))
(define-fun t!22 () Bool (or t!19 t!21))
(define-fun t!23 () Bool (or |%v[1].poison(_)| |%v[0].poison(_)|))
(define-fun t!24 () Bool (or t!12 t!23))
(define-fun t!25 () Bool (not t!24))
(define-fun t!26 () (_ BitVec 32) (concat |%v[1](_)| |%v[0](_)|))
(define-fun t!27 () Bool (distinct t!26 t!26))
(define-fun t!28 () Bool (or t!13 t!16))
(define-fun t!29 () Bool (or t!27 t!28))
(define-fun t!30 () Bool (and t!25 t!29))
(assert t!5)
(assert t!30)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!20)
(assert t!22)
(check-sat)
