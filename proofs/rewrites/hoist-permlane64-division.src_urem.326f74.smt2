; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_urem refines @src_urem
; command: uniprove verify specs/rewrites/hoist-permlane64-division.ll
; source IR: sha256 6d6e4ebad23371adc7d090d98670322154e36850fef72df94a2b8eabaad7b7b2
; target IR: sha256 6d6e4ebad23371adc7d090d98670322154e36850fef72df94a2b8eabaad7b7b2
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
; input: "../../specs/rewrites/hoist-permlane64-division.ll" sha256 6d6e4ebad23371adc7d090d98670322154e36850fef72df94a2b8eabaad7b7b2
; digest: sha256 942f9ecdc75db3ecb3382813f2923bcd8907106cc1d49a436c8933fffd1fc227

; obligation 1: %r is undefined, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!8 () Bool (= |%s| (_ bv0 32)))
(define-fun t!9 () Bool (not t!8))
(define-fun t!10 () Bool (and t!6 t!8))
(define-fun t!11 () Bool (not t!6))
(define-fun t!12 () Bool (or t!9 t!11))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!15 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!16 () Bool (not t!15))
(define-fun t!17 () Bool (or t!9 t!16))
(define-fun t!18 () Bool (= |lane.a| |lane.b|))
(define-fun t!19 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!20 () Bool (not t!18))
(define-fun t!21 () Bool (or t!19 t!20))
(define-fun t!22 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!23 () Bool (or t!20 t!22))
(assert t!10)
(assert t!12)
(assert t!17)
(assert |runs.0(lane.a)|)
(assert |runs.0(lane.b)|)
(assert t!21)
(assert t!23)
(check-sat)
(reset)

; obligation 2: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!5 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!6 () (_ BitVec 6) (bvxor |lane.a| (_ bv32 6)))
(declare-const |%v.poison(_)| Bool)
(declare-const |is.active(_)| Bool)
(declare-const |runs.0(_)| Bool)
(define-fun t!10 () Bool (and |is.active(_)| |runs.0(_)|))
(define-fun t!11 () Bool (not t!10))
(define-fun t!12 () Bool (or |%v.poison(_)| t!11))
(define-fun t!13 () Bool (= |lane.a| t!6))
(define-fun t!14 () Bool (= |runs.0(lane.a)| |runs.0(_)|))
(define-fun t!15 () Bool (not t!13))
(define-fun t!16 () Bool (or t!14 t!15))
(define-fun t!17 () Bool (= |is.active(lane.a)| |is.active(_)|))
(define-fun t!18 () Bool (or t!15 t!17))
(define-fun t!19 () Bool (not t!12))
(declare-const |%v(xor(lane.a, 32)) % %s| (_ BitVec 32))
(define-fun t!21 () Bool (distinct |%v(xor(lane.a, 32)) % %s| |%v(xor(lane.a, 32)) % %s|))
(define-fun t!22 () Bool (or t!12 t!21))
(define-fun t!23 () Bool (and t!19 t!22))
(assert t!5)
(assert t!23)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!16)
(assert t!18)
(check-sat)
