; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_mul refines @src_mul
; command: uniprove verify specs/rewrites/hoist-readlane-integer.ll
; source IR: sha256 8f87f35e495c0f4f69c8ae26c19e294e2150e90f683be9ee72c0003bbc54cb6c
; target IR: sha256 8f87f35e495c0f4f69c8ae26c19e294e2150e90f683be9ee72c0003bbc54cb6c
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
; input: "../../specs/rewrites/hoist-readlane-integer.ll" sha256 8f87f35e495c0f4f69c8ae26c19e294e2150e90f683be9ee72c0003bbc54cb6c
; digest: sha256 49f69184d003dcaafc1201d0a042840b28c4acb1d763af628dc92b6bbc539fb8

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

; obligation 2: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |%l| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!10 () (_ BitVec 32) (bvxor |%s| (_ bv4294967295 32)))
(define-fun t!11 () (_ BitVec 32) (bvsub |%s| (_ bv1 32)))
(define-fun t!12 () (_ BitVec 32) (bvand t!10 t!11))
(define-fun t!13 () (_ BitVec 6) ((_ extract 5 0) |%l|))
(declare-const |runs.0(_)| Bool)
(declare-const |is.active(_)| Bool)
(define-fun t!16 () Bool (and |runs.0(_)| |is.active(_)|))
(define-fun t!17 () Bool (not t!16))
(declare-const |%v(_)| (_ BitVec 32))
(declare-const |%s * %v(extract(%l))| (_ BitVec 32))
(declare-const |%v.poison(_)| Bool)
(define-fun t!21 () Bool (or t!17 |%v.poison(_)|))
(define-fun t!22 () Bool (distinct |%s * %v(extract(%l))| |%s * %v(extract(%l))|))
(define-fun t!23 () Bool (or t!21 t!22))
(define-fun t!24 () Bool (not t!21))
(define-fun t!25 () Bool (and t!23 t!24))
(define-fun t!26 () Bool (= |lane.a| t!13))
(define-fun t!27 () Bool (= |runs.0(lane.a)| |runs.0(_)|))
(define-fun t!28 () Bool (not t!26))
(define-fun t!29 () Bool (or t!27 t!28))
(define-fun t!30 () Bool (= |is.active(lane.a)| |is.active(_)|))
(define-fun t!31 () Bool (or t!28 t!30))
(define-fun t!32 () (_ BitVec 32) (bvxor |%v(_)| (_ bv4294967295 32)))
(define-fun t!33 () (_ BitVec 32) (bvsub |%v(_)| (_ bv1 32)))
(define-fun t!34 () (_ BitVec 32) (bvand t!32 t!33))
(define-fun t!35 () (_ BitVec 32) (bvor t!12 t!34))
(define-fun t!36 () (_ BitVec 32) (bvand |%s * %v(extract(%l))| t!35))
(define-fun t!37 () Bool (= t!36 (_ bv0 32)))
(assert t!6)
(assert t!25)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!29)
(assert t!31)
(assert t!37)
(check-sat)
