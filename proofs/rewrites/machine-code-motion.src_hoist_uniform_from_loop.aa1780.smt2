; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_hoist_uniform_from_loop refines @src_hoist_uniform_from_loop
; command: uniprove verify specs/rewrites/machine-code-motion.mir
; source IR: sha256 878d2784165db7778470334bd44a552ef20cf47efe10017811966934493ec462
; target IR: sha256 878d2784165db7778470334bd44a552ef20cf47efe10017811966934493ec462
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
; premise: no loop makes 2^64 trips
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
; input: "../../specs/rewrites/machine-code-motion.mir" sha256 878d2784165db7778470334bd44a552ef20cf47efe10017811966934493ec462
; digest: sha256 7ea46310924bf15943b60b8d4e6c561d8e1964c848bc759c33fb246d753c6cb2

; obligation 1: lemma: a product keeps the trailing zeros of its factors (32 bits)
(set-logic QF_BV)
(declare-const |%a| (_ BitVec 32))
(declare-const |%b| (_ BitVec 32))
(define-fun t!3 () (_ BitVec 32) (bvmul |%a| |%b|))
(define-fun t!5 () (_ BitVec 32) (bvxor |%a| (_ bv4294967295 32)))
(define-fun t!7 () (_ BitVec 32) (bvsub |%a| (_ bv1 32)))
(define-fun t!8 () (_ BitVec 32) (bvand t!5 t!7))
(define-fun t!9 () (_ BitVec 32) (bvxor |%b| (_ bv4294967295 32)))
(define-fun t!10 () (_ BitVec 32) (bvsub |%b| (_ bv1 32)))
(define-fun t!11 () (_ BitVec 32) (bvand t!9 t!10))
(define-fun t!12 () (_ BitVec 32) (bvor t!8 t!11))
(define-fun t!13 () (_ BitVec 32) (bvand t!3 t!12))
(define-fun t!15 () Bool (= t!13 (_ bv0 32)))
(define-fun t!16 () Bool (not t!15))
(assert t!16)
(check-sat)
(reset)

; obligation 2: %first does not refine %first, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%_sgpr4| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |_sgpr4 * _sgpr4| (_ BitVec 32))
(define-fun t!4 () Bool (distinct |_sgpr4 * _sgpr4| |_sgpr4 * _sgpr4|))
(declare-const |runs.bb.2(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!7 () Bool (and |runs.bb.2(lane.a)| |is.active(lane.a)|))
(declare-const |trip.last.bb.1(lane.a)| (_ BitVec 64))
(declare-const |runs.bb.1(trip.last.bb.1, lane.a)| Bool)
(define-fun t!10 () Bool (and |is.active(lane.a)| |runs.bb.1(trip.last.bb.1, lane.a)|))
(define-fun t!11 () Bool (not t!7))
(define-fun t!12 () Bool (or t!10 t!11))
(define-fun t!13 () Bool (not t!10))
(declare-const |runs.bb.0(lane.a)| Bool)
(define-fun t!15 () Bool (and |is.active(lane.a)| |runs.bb.0(lane.a)|))
(define-fun t!16 () Bool (or t!13 t!15))
(define-fun t!20 () (_ BitVec 32) (bvxor |%_sgpr4| (_ bv4294967295 32)))
(define-fun t!21 () (_ BitVec 32) (bvsub |%_sgpr4| (_ bv1 32)))
(define-fun t!22 () (_ BitVec 32) (bvand t!20 t!21))
(define-fun t!23 () (_ BitVec 32) (bvand |_sgpr4 * _sgpr4| t!22))
(define-fun t!24 () Bool (= t!23 (_ bv0 32)))
(assert t!7)
(assert t!4)
(assert t!12)
(assert t!16)
(assert |runs.bb.0(lane.a)|)
(assert t!24)
(check-sat)
