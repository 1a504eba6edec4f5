; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_xor refines @src_xor
; command: uniprove verify specs/rewrites/hoist-permlane64-integer.ll
; source IR: sha256 f87680f5bb71186136037b04b46df37a2e1861748af1ac2060f77e6a50525e63
; target IR: sha256 f87680f5bb71186136037b04b46df37a2e1861748af1ac2060f77e6a50525e63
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
; input: "../../specs/rewrites/hoist-permlane64-integer.ll" sha256 f87680f5bb71186136037b04b46df37a2e1861748af1ac2060f77e6a50525e63
; digest: sha256 cc0b92a88e6b80bcaac7f8678aad7c5578cbff68801c4b770ee9c6a07c244455

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!5 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!7 () (_ BitVec 6) (bvxor |lane.a| (_ bv32 6)))
(declare-const |%v.poison(_)| Bool)
(declare-const |is.active(_)| Bool)
(declare-const |runs.0(_)| Bool)
(define-fun t!11 () Bool (and |is.active(_)| |runs.0(_)|))
(define-fun t!12 () Bool (not t!11))
(define-fun t!13 () Bool (or |%v.poison(_)| t!12))
(define-fun t!14 () Bool (not t!13))
(declare-const |%v(_)| (_ BitVec 32))
(define-fun t!16 () (_ BitVec 32) (bvxor |%s| |%v(_)|))
(define-fun t!17 () Bool (distinct t!16 t!16))
(define-fun t!18 () Bool (or t!13 t!17))
(define-fun t!19 () Bool (and t!14 t!18))
(define-fun t!20 () Bool (= |lane.a| t!7))
(define-fun t!21 () Bool (= |runs.0(lane.a)| |runs.0(_)|))
(define-fun t!22 () Bool (not t!20))
(define-fun t!23 () Bool (or t!21 t!22))
(define-fun t!24 () Bool (= |is.active(lane.a)| |is.active(_)|))
(define-fun t!25 () Bool (or t!22 t!24))
(assert t!5)
(assert t!19)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!23)
(assert t!25)
(check-sat)
