; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_swap_of_swap refines @src_swap_of_swap
; command: uniprove verify specs/rewrites/nested-reads.ll
; source IR: sha256 bdf4c7fec46a8fe9bb23f40c2df1545f5fd07b1fa76f1bcab8f63e6c74cdd704
; target IR: sha256 bdf4c7fec46a8fe9bb23f40c2df1545f5fd07b1fa76f1bcab8f63e6c74cdd704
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
; input: "../../specs/rewrites/nested-reads.ll" sha256 bdf4c7fec46a8fe9bb23f40c2df1545f5fd07b1fa76f1bcab8f63e6c74cdd704
; digest: sha256 a3dd955c31757a8f5baace83fa1d0424b26191e6b029cb5102c1eac6a7035ffd

; obligation 1: %v does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!5 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!6 () Bool (not t!5))
(define-fun t!7 () (_ BitVec 6) (bvxor |lane.a| (_ bv32 6)))
(declare-const |is.active(_)| Bool)
(declare-const |runs.0(_)| Bool)
(define-fun t!10 () Bool (and |is.active(_)| |runs.0(_)|))
(define-fun t!11 () Bool (not t!10))
(define-fun t!12 () Bool (or t!6 t!11))
(define-fun t!13 () Bool (not t!12))
(declare-const |%v(lane.a)| (_ BitVec 32))
(define-fun t!15 () Bool (distinct |%v(lane.a)| |%v(lane.a)|))
(define-fun t!16 () Bool (and t!13 t!15))
(define-fun t!17 () Bool (= |lane.a| t!7))
(define-fun t!18 () Bool (= |runs.0(lane.a)| |runs.0(_)|))
(define-fun t!19 () Bool (not t!17))
(define-fun t!20 () Bool (or t!18 t!19))
(define-fun t!21 () Bool (= |is.active(lane.a)| |is.active(_)|))
(define-fun t!22 () Bool (or t!19 t!21))
(assert t!5)
(assert t!16)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!20)
(assert t!22)
(check-sat)
