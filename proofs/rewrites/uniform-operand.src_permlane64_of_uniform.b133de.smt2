; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_permlane64_of_uniform refines @src_permlane64_of_uniform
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
; digest: sha256 d2cd5c5b831d94f04df2c0e0d9761aaac1712a74a1453912aa9cd4bbdf5f5092

; obligation 1: %s does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!4 () Bool (distinct |%s| |%s|))
(define-fun t!5 () (_ BitVec 6) (bvxor |lane.a| (_ bv32 6)))
(declare-const |is.active(_)| Bool)
(declare-const |runs.0(_)| Bool)
(define-fun t!8 () Bool (and |is.active(_)| |runs.0(_)|))
(define-fun t!9 () Bool (and t!4 t!8))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!12 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!13 () Bool (= |lane.a| t!5))
(define-fun t!14 () Bool (= |is.active(_)| |is.active(lane.a)|))
(define-fun t!15 () Bool (not t!13))
(define-fun t!16 () Bool (or t!14 t!15))
(define-fun t!17 () Bool (= |runs.0(_)| |runs.0(lane.a)|))
(define-fun t!18 () Bool (or t!15 t!17))
(assert t!12)
(assert t!9)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!16)
(assert t!18)
(check-sat)
