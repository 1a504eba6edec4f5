; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_permlane64_in_wave32 refines @src_permlane64_in_wave32
; assumption: target gfx1100 (target-cpu)
; assumption: wave 32 (assumed: the default of gfx1100)
; assumption: any block shape
; assumption: the last block of each dimension may be partial (nothing promises otherwise)
; assumption: thread ids may be spread over lanes in any way
; assumption: any set of lanes may enter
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
; input: "../../specs/rewrites/uniform-operand.ll" sha256 a208be752c6ff5555f58644be19836212a2850b61694f296012c56e4a1bca9d2
; digest: sha256 887922ca95cb13119f9731b7853378ccc15444dfdc7ddd759d618bbbabc36b6a

; obligation 1: %v does not refine %r, for wave32, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 5))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!3 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |%v(lane.a)| (_ BitVec 32))
(define-fun t!5 () Bool (distinct |%v(lane.a)| |%v(lane.a)|))
(assert t!3)
(assert t!5)
(assert |runs.0(lane.a)|)
(check-sat)
