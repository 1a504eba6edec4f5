; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: threadIdx.y is uniform
; command: uniprove prove specs/05-edge-blocks.yaml
; assumption: wave 32 or 64
; assumption: block 128x4x1
; assumption: no edge blocks
; premise: lanes rejoin after a branch and at a loop's exit
; premise: a float operation gives equal bits for equal operands
; premise: there are no data races
; premise: threads fill lanes in linear order
; premise: arguments and memory hold no undef from outside
; premise: a kernel's arguments and shared memory hold no poison
; trusted: the reading of the input, and the encoding of each operation's meaning
; trusted: threads fill lanes in linear order, an equation over the integers and so at every width
; trusted: block sizes lie within the bounds found by enumerating the shapes that the assumptions allow
; trusted: constant folding, local identities such as x + 0 = x, and unsigned bounds from intervals
; trusted: each application of an unknown function is a variable, equal to another where their arguments are; so may be a wide product, in either order of its factors, a quotient or a remainder
; trusted: sums and products of n-bit words are those of the integers, modulo 2^n
; trusted: a query holds instances of the lemmas before it, and its sums are in the normal forms that they give
; trusted: data flow: which loop phis and opaque results are uniform, and which loops lanes leave together
; proved by: uniprove 0.1.0, Z3 5.5.0.0
; input: "../../specs/05-edge-blocks.yaml" sha256 f58aeea381e5b2b11481410aa22e82b8e8f3d6720ccf5cf71a940b3529560bf7
; digest: sha256 6cd3e50f610eeada1cec153fe00dfecbff258267e4e494cc25c0d5ab396cc072

; obligation 1: two lanes differ in threadIdx.y, for wave32, block 128x4x1
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 4))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |lane.b| (_ BitVec 5))
(define-fun t!5 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!8 () (_ BitVec 9) (concat |wave.index| |lane.a|))
(define-fun t!9 () (_ BitVec 10) ((_ zero_extend 1) t!8))
(define-fun t!10 () (_ BitVec 10) (bvlshr t!9 (_ bv7 10)))
(define-fun t!11 () (_ BitVec 32) ((_ zero_extend 22) t!10))
(define-fun t!12 () (_ BitVec 9) (concat |wave.index| |lane.b|))
(define-fun t!13 () (_ BitVec 10) ((_ zero_extend 1) t!12))
(define-fun t!14 () (_ BitVec 10) (bvlshr t!13 (_ bv7 10)))
(define-fun t!15 () (_ BitVec 32) ((_ zero_extend 22) t!14))
(define-fun t!16 () Bool (distinct t!11 t!15))
(define-fun t!17 () Bool (not |runs.claim1.start(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!19 () Bool (or t!17 |runs.entry(lane.a)|))
(define-fun t!20 () Bool (not |runs.claim1.start(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!22 () Bool (or t!20 |runs.entry(lane.b)|))
(define-fun t!23 () Bool (= |lane.a| |lane.b|))
(define-fun t!24 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!25 () Bool (not t!23))
(define-fun t!26 () Bool (or t!24 t!25))
(define-fun t!27 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!28 () Bool (or t!25 t!27))
(assert t!5)
(assert |runs.claim1.start(lane.a)|)
(assert |runs.claim1.start(lane.b)|)
(assert t!16)
(assert t!19)
(assert t!22)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!26)
(assert t!28)
(check-sat)
(reset)

; obligation 2: two lanes differ in threadIdx.y, for wave64, block 128x4x1
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 3))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!5 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!8 () (_ BitVec 9) (concat |wave.index| |lane.a|))
(define-fun t!9 () (_ BitVec 10) ((_ zero_extend 1) t!8))
(define-fun t!10 () (_ BitVec 10) (bvlshr t!9 (_ bv7 10)))
(define-fun t!11 () (_ BitVec 32) ((_ zero_extend 22) t!10))
(define-fun t!12 () (_ BitVec 9) (concat |wave.index| |lane.b|))
(define-fun t!13 () (_ BitVec 10) ((_ zero_extend 1) t!12))
(define-fun t!14 () (_ BitVec 10) (bvlshr t!13 (_ bv7 10)))
(define-fun t!15 () (_ BitVec 32) ((_ zero_extend 22) t!14))
(define-fun t!16 () Bool (distinct t!11 t!15))
(define-fun t!17 () Bool (not |runs.claim1.start(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!19 () Bool (or t!17 |runs.entry(lane.a)|))
(define-fun t!20 () Bool (not |runs.claim1.start(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!22 () Bool (or t!20 |runs.entry(lane.b)|))
(define-fun t!23 () Bool (= |lane.a| |lane.b|))
(define-fun t!24 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!25 () Bool (not t!23))
(define-fun t!26 () Bool (or t!24 t!25))
(define-fun t!27 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!28 () Bool (or t!25 t!27))
(assert t!5)
(assert |runs.claim1.start(lane.a)|)
(assert |runs.claim1.start(lane.b)|)
(assert t!16)
(assert t!19)
(assert t!22)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!26)
(assert t!28)
(check-sat)
