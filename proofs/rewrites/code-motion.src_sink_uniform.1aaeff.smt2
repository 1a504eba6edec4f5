; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_sink_uniform refines @src_sink_uniform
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
; digest: sha256 4310c6a9fc79015a9e21467e75c6a1b1a04a5028c572e9640a73d04560d6ae3d

; obligation 1: %f does not refine %f, for wave32, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 5))
(define-fun t!3 () Bool (distinct |%s| |%s|))
(declare-const |runs.then(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.then(lane.a)| |is.active(lane.a)|))
(define-fun t!7 () Bool (not t!6))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!9 () Bool (and |is.active(lane.a)| |runs.entry(lane.a)|))
(define-fun t!10 () Bool (or t!7 t!9))
(assert t!6)
(assert t!3)
(assert t!10)
(assert |runs.entry(lane.a)|)
(check-sat)
(reset)

; obligation 2: %f does not refine %f, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!3 () Bool (distinct |%s| |%s|))
(declare-const |runs.then(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.then(lane.a)| |is.active(lane.a)|))
(define-fun t!7 () Bool (not t!6))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!9 () Bool (and |is.active(lane.a)| |runs.entry(lane.a)|))
(define-fun t!10 () Bool (or t!7 t!9))
(assert t!6)
(assert t!3)
(assert t!10)
(assert |runs.entry(lane.a)|)
(check-sat)
