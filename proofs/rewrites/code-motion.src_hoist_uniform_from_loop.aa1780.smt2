; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_hoist_uniform_from_loop refines @src_hoist_uniform_from_loop
; command: uniprove verify specs/rewrites/code-motion.ll
; source IR: sha256 917a7d077e190a305b0b03a8a89987eb9bf7aa5c848a94aa5e95a1657f40d45a
; target IR: sha256 917a7d077e190a305b0b03a8a89987eb9bf7aa5c848a94aa5e95a1657f40d45a
; assumption: wave 32 or 64 (no GPU is named)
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
; input: "../../specs/rewrites/code-motion.ll" sha256 917a7d077e190a305b0b03a8a89987eb9bf7aa5c848a94aa5e95a1657f40d45a
; digest: sha256 83acc067985588ff1968c598261a0970a03b6bdb798f0109e3d239a56c2c5e00

; obligation 1: %f does not refine %s, for wave32, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 5))
(define-fun t!2 () Bool (distinct |%s| |%s|))
(declare-const |runs.entry(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!5 () Bool (and |runs.entry(lane.a)| |is.active(lane.a)|))
(assert t!5)
(assert t!2)
(assert |runs.entry(lane.a)|)
(check-sat)
(reset)

; obligation 2: %f does not refine %s, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!2 () Bool (distinct |%s| |%s|))
(declare-const |runs.entry(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!5 () Bool (and |runs.entry(lane.a)| |is.active(lane.a)|))
(assert t!5)
(assert t!2)
(assert |runs.entry(lane.a)|)
(check-sat)
(reset)

; obligation 3: %r does not refine %r, for wave32, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |runs.entry(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!5 () Bool (and |runs.entry(lane.a)| |is.active(lane.a)|))
(declare-const |trip.1| (_ BitVec 64))
(declare-const |runs.loop(trip.1, lane.a)| Bool)
(define-fun t!8 () Bool (and |is.active(lane.a)| |runs.loop(trip.1, lane.a)|))
(declare-const |%sum.poison(trip.1)| Bool)
(define-fun t!10 () Bool (not |%sum.poison(trip.1)|))
(declare-const |%sum(trip.1)| (_ BitVec 32))
(define-fun t!12 () (_ BitVec 32) (bvadd |%s| |%sum(trip.1)|))
(define-fun t!13 () Bool (distinct t!12 t!12))
(define-fun t!14 () Bool (or |%sum.poison(trip.1)| t!13))
(define-fun t!15 () Bool (and t!10 t!14))
(define-fun t!16 () Bool (not t!8))
(define-fun t!17 () Bool (or t!5 t!16))
(assert t!8)
(assert t!15)
(assert t!17)
(assert |runs.entry(lane.a)|)
(check-sat)
(reset)

; obligation 4: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |runs.entry(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!5 () Bool (and |runs.entry(lane.a)| |is.active(lane.a)|))
(declare-const |trip.1| (_ BitVec 64))
(declare-const |runs.loop(trip.1, lane.a)| Bool)
(define-fun t!8 () Bool (and |is.active(lane.a)| |runs.loop(trip.1, lane.a)|))
(declare-const |%sum.poison(trip.1)| Bool)
(define-fun t!10 () Bool (not |%sum.poison(trip.1)|))
(declare-const |%sum(trip.1)| (_ BitVec 32))
(define-fun t!12 () (_ BitVec 32) (bvadd |%s| |%sum(trip.1)|))
(define-fun t!13 () Bool (distinct t!12 t!12))
(define-fun t!14 () Bool (or |%sum.poison(trip.1)| t!13))
(define-fun t!15 () Bool (and t!10 t!14))
(define-fun t!16 () Bool (not t!8))
(define-fun t!17 () Bool (or t!5 t!16))
(assert t!8)
(assert t!15)
(assert t!17)
(assert |runs.entry(lane.a)|)
(check-sat)
