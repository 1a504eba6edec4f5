; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_or_of_uniform refines @src_or_of_uniform
; command: uniprove verify specs/rewrites/reductions-and-votes.ll
; source IR: sha256 e82d3c3e5975e368e35703f3ee8a72b425d5ac81db6d3fe08d511b75c68bda35
; target IR: sha256 e82d3c3e5975e368e35703f3ee8a72b425d5ac81db6d3fe08d511b75c68bda35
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
; input: "../../specs/rewrites/reductions-and-votes.ll" sha256 e82d3c3e5975e368e35703f3ee8a72b425d5ac81db6d3fe08d511b75c68bda35
; digest: sha256 9fd211ad7193118223812ba710b7de30415ff6112ce0ff4eaebc804f21b96cfb

; obligation 1: %s does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!2 () Bool (distinct |%s| |%s|))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!5 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(assert t!5)
(assert t!2)
(assert |runs.0(lane.a)|)
(check-sat)
