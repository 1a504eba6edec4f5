; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_trunc refines @src_trunc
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
; digest: sha256 752823d2b597b3962feada1a5e4bd88b69fde1dfb9dae9e7b8be0edd5cdc921d

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!3 () (_ BitVec 6) (bvxor |lane.a| (_ bv32 6)))
(declare-const |%v.poison(_)| Bool)
(declare-const |is.active(_)| Bool)
(declare-const |runs.0(_)| Bool)
(define-fun t!7 () Bool (and |is.active(_)| |runs.0(_)|))
(define-fun t!8 () Bool (not t!7))
(define-fun t!9 () Bool (or |%v.poison(_)| t!8))
(define-fun t!10 () Bool (not t!9))
(declare-const |%v(_)| (_ BitVec 64))
(define-fun t!12 () (_ BitVec 32) ((_ extract 31 0) |%v(_)|))
(define-fun t!13 () Bool (distinct t!12 t!12))
(define-fun t!14 () Bool (or t!9 t!13))
(define-fun t!15 () Bool (and t!10 t!14))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!18 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!19 () Bool (= |lane.a| t!3))
(define-fun t!20 () Bool (= |is.active(_)| |is.active(lane.a)|))
(define-fun t!21 () Bool (not t!19))
(define-fun t!22 () Bool (or t!20 t!21))
(define-fun t!23 () Bool (= |runs.0(_)| |runs.0(lane.a)|))
(define-fun t!24 () Bool (or t!21 t!23))
(assert t!18)
(assert t!15)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!22)
(assert t!24)
(check-sat)
