; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_hoist_uniform refines @src_hoist_uniform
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
; digest: sha256 dd9b6f8c05fbbae09c8b92ccd070bec77f568fda37e6ae21af705914c4d7fdfe

; obligation 1: %f does not refine %f, for wave32, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 5))
(define-fun t!3 () Bool (distinct |%s| |%s|))
(declare-const |runs.join(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.join(lane.a)| |is.active(lane.a)|))
(declare-const |%c(lane.a)| Bool)
(define-fun t!8 () Bool (and t!6 |%c(lane.a)|))
(define-fun t!9 () Bool (not t!6))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!11 () Bool (and |is.active(lane.a)| |runs.entry(lane.a)|))
(define-fun t!12 () Bool (or t!9 t!11))
(assert t!8)
(assert t!3)
(assert t!12)
(assert |runs.entry(lane.a)|)
(check-sat)
(reset)

; obligation 2: %f does not refine %f, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!3 () Bool (distinct |%s| |%s|))
(declare-const |runs.join(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.join(lane.a)| |is.active(lane.a)|))
(declare-const |%c(lane.a)| Bool)
(define-fun t!8 () Bool (and t!6 |%c(lane.a)|))
(define-fun t!9 () Bool (not t!6))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!11 () Bool (and |is.active(lane.a)| |runs.entry(lane.a)|))
(define-fun t!12 () Bool (or t!9 t!11))
(assert t!8)
(assert t!3)
(assert t!12)
(assert |runs.entry(lane.a)|)
(check-sat)
