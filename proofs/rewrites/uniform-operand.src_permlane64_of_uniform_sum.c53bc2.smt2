; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_permlane64_of_uniform_sum refines @src_permlane64_of_uniform_sum
; command: uniprove verify specs/rewrites/uniform-operand.ll
; source IR: sha256 cdd4cea2ecd27268bc84a8ce68964e02bd6bf652844e9597d17380737d7a9702
; target IR: sha256 cdd4cea2ecd27268bc84a8ce68964e02bd6bf652844e9597d17380737d7a9702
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
; input: "../../specs/rewrites/uniform-operand.ll" sha256 cdd4cea2ecd27268bc84a8ce68964e02bd6bf652844e9597d17380737d7a9702
; digest: sha256 a9d0cc97ff21a227e2a2f19413b0fd92ecbb4203e4e6d4af377c54cf0d31364f

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |%t| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!4 () (_ BitVec 32) (bvadd |%s| |%t|))
(define-fun t!6 () Bool (distinct t!4 t!4))
(define-fun t!7 () (_ BitVec 6) (bvxor |lane.a| (_ bv32 6)))
(declare-const |is.active(_)| Bool)
(declare-const |runs.0(_)| Bool)
(define-fun t!10 () Bool (and |is.active(_)| |runs.0(_)|))
(define-fun t!11 () Bool (and t!6 t!10))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!14 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!15 () Bool (= |lane.a| t!7))
(define-fun t!16 () Bool (= |is.active(_)| |is.active(lane.a)|))
(define-fun t!17 () Bool (not t!15))
(define-fun t!18 () Bool (or t!16 t!17))
(define-fun t!19 () Bool (= |runs.0(_)| |runs.0(lane.a)|))
(define-fun t!20 () Bool (or t!17 t!19))
(assert t!14)
(assert t!11)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!18)
(assert t!20)
(check-sat)
