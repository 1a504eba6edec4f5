; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: threadIdx.x / warpSize is uniform
; command: uniprove prove specs/05-edge-blocks.yaml
; assumption: wave 32 or 64
; assumption: block 256x1x1
; assumption: edge blocks may be smaller
; premise: lanes rejoin after a branch and at a loop's exit
; premise: a float operation gives equal bits for equal operands
; premise: there are no data races
; premise: threads fill lanes in linear order
; premise: an edge block is packed densely, by its real size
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
; digest: sha256 b0e4d045a2704b10bc7a9dffbadc7f803f2e27f412faf61f673fee8168ecad28

; obligation 1: two lanes differ in threadIdx.x / warpSize, for wave32, block [1..256]x1x1
(set-logic QF_BV)
(declare-const |blockDim.x| (_ BitVec 9))
(assert (bvule |blockDim.x| (_ bv256 9)))
(define-fun t!2 () (_ BitVec 16) ((_ zero_extend 7) |blockDim.x|))
(declare-const |wave.index| (_ BitVec 3))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |lane.b| (_ BitVec 5))
(define-fun t!8 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(define-fun t!10 () (_ BitVec 8) (concat |wave.index| |lane.a|))
(define-fun t!11 () (_ BitVec 9) ((_ zero_extend 1) t!10))
(define-fun t!12 () Bool (bvult t!11 |blockDim.x|))
(define-fun t!13 () Bool (and |runs.claim1.start(lane.a)| t!12))
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!15 () (_ BitVec 8) (concat |wave.index| |lane.b|))
(define-fun t!16 () (_ BitVec 9) ((_ zero_extend 1) t!15))
(define-fun t!17 () Bool (bvult t!16 |blockDim.x|))
(define-fun t!18 () Bool (and |runs.claim1.start(lane.b)| t!17))
(define-fun t!19 () (_ BitVec 32) ((_ zero_extend 24) t!10))
(define-fun t!20 () (_ BitVec 32) (bvlshr t!19 (_ bv5 32)))
(define-fun t!21 () (_ BitVec 32) ((_ zero_extend 24) t!15))
(define-fun t!22 () (_ BitVec 32) (bvlshr t!21 (_ bv5 32)))
(define-fun t!23 () Bool (distinct t!20 t!22))
(define-fun t!24 () Bool (bvult t!2 (_ bv1 16)))
(define-fun t!25 () Bool (not t!24))
(define-fun t!26 () Bool (not t!13))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!28 () Bool (and t!12 |runs.entry(lane.a)|))
(define-fun t!29 () Bool (or t!26 t!28))
(define-fun t!30 () Bool (not t!18))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!32 () Bool (and t!17 |runs.entry(lane.b)|))
(define-fun t!33 () Bool (or t!30 t!32))
(define-fun t!34 () Bool (= |lane.a| |lane.b|))
(define-fun t!35 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!36 () Bool (not t!34))
(define-fun t!37 () Bool (or t!35 t!36))
(define-fun t!38 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!39 () Bool (or t!36 t!38))
(assert t!8)
(assert t!13)
(assert t!18)
(assert t!23)
(assert t!25)
(assert t!29)
(assert t!33)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!37)
(assert t!39)
(check-sat)
(reset)

; obligation 2: two lanes differ in threadIdx.x / warpSize, for wave64, block [1..256]x1x1
(set-logic QF_BV)
(declare-const |blockDim.x| (_ BitVec 9))
(assert (bvule |blockDim.x| (_ bv256 9)))
(define-fun t!2 () (_ BitVec 16) ((_ zero_extend 7) |blockDim.x|))
(declare-const |wave.index| (_ BitVec 2))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!8 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(define-fun t!10 () (_ BitVec 8) (concat |wave.index| |lane.a|))
(define-fun t!11 () (_ BitVec 9) ((_ zero_extend 1) t!10))
(define-fun t!12 () Bool (bvult t!11 |blockDim.x|))
(define-fun t!13 () Bool (and |runs.claim1.start(lane.a)| t!12))
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!15 () (_ BitVec 8) (concat |wave.index| |lane.b|))
(define-fun t!16 () (_ BitVec 9) ((_ zero_extend 1) t!15))
(define-fun t!17 () Bool (bvult t!16 |blockDim.x|))
(define-fun t!18 () Bool (and |runs.claim1.start(lane.b)| t!17))
(define-fun t!19 () (_ BitVec 32) ((_ zero_extend 24) t!10))
(define-fun t!20 () (_ BitVec 32) (bvlshr t!19 (_ bv6 32)))
(define-fun t!21 () (_ BitVec 32) ((_ zero_extend 24) t!15))
(define-fun t!22 () (_ BitVec 32) (bvlshr t!21 (_ bv6 32)))
(define-fun t!23 () Bool (distinct t!20 t!22))
(define-fun t!24 () Bool (bvult t!2 (_ bv1 16)))
(define-fun t!25 () Bool (not t!24))
(define-fun t!26 () Bool (not t!13))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!28 () Bool (and t!12 |runs.entry(lane.a)|))
(define-fun t!29 () Bool (or t!26 t!28))
(define-fun t!30 () Bool (not t!18))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!32 () Bool (and t!17 |runs.entry(lane.b)|))
(define-fun t!33 () Bool (or t!30 t!32))
(define-fun t!34 () Bool (= |lane.a| |lane.b|))
(define-fun t!35 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!36 () Bool (not t!34))
(define-fun t!37 () Bool (or t!35 t!36))
(define-fun t!38 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!39 () Bool (or t!36 t!38))
(assert t!8)
(assert t!13)
(assert t!18)
(assert t!23)
(assert t!25)
(assert t!29)
(assert t!33)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!37)
(assert t!39)
(check-sat)
