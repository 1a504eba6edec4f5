; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: (threadIdx.y * 128 + threadIdx.x) / warpSize is uniform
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
; digest: sha256 af52f097ffdb2e4161dbe80de5b4707a1bd92388cf2d450133b1bbd8fc195789

; obligation 1: two lanes differ in (threadIdx.y * 128 + threadIdx.x) / warpSize, for wave32, block 128x4x1
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 4))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |lane.b| (_ BitVec 5))
(define-fun t!8 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!11 () (_ BitVec 9) (concat |wave.index| |lane.a|))
(define-fun t!12 () (_ BitVec 10) ((_ zero_extend 1) t!11))
(define-fun t!13 () (_ BitVec 10) (bvlshr t!12 (_ bv7 10)))
(define-fun t!14 () (_ BitVec 32) ((_ zero_extend 22) t!13))
(define-fun t!15 () (_ BitVec 32) (bvmul t!14 (_ bv128 32)))
(define-fun t!16 () (_ BitVec 10) (bvand t!12 (_ bv127 10)))
(define-fun t!17 () (_ BitVec 32) ((_ zero_extend 22) t!16))
(define-fun t!18 () (_ BitVec 32) (bvadd t!15 t!17))
(define-fun t!19 () (_ BitVec 32) (bvlshr t!18 (_ bv5 32)))
(define-fun t!20 () (_ BitVec 9) (concat |wave.index| |lane.b|))
(define-fun t!21 () (_ BitVec 10) ((_ zero_extend 1) t!20))
(define-fun t!22 () (_ BitVec 10) (bvlshr t!21 (_ bv7 10)))
(define-fun t!23 () (_ BitVec 32) ((_ zero_extend 22) t!22))
(define-fun t!24 () (_ BitVec 32) (bvmul t!23 (_ bv128 32)))
(define-fun t!25 () (_ BitVec 10) (bvand t!21 (_ bv127 10)))
(define-fun t!26 () (_ BitVec 32) ((_ zero_extend 22) t!25))
(define-fun t!27 () (_ BitVec 32) (bvadd t!24 t!26))
(define-fun t!28 () (_ BitVec 32) (bvlshr t!27 (_ bv5 32)))
(define-fun t!29 () Bool (distinct t!19 t!28))
(define-fun t!30 () Bool (not |runs.claim1.start(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!32 () Bool (or t!30 |runs.entry(lane.a)|))
(define-fun t!33 () Bool (not |runs.claim1.start(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!35 () Bool (or t!33 |runs.entry(lane.b)|))
(define-fun t!36 () Bool (= |lane.a| |lane.b|))
(define-fun t!37 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!38 () Bool (not t!36))
(define-fun t!39 () Bool (or t!37 t!38))
(define-fun t!40 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!41 () Bool (or t!38 t!40))
(assert t!8)
(assert |runs.claim1.start(lane.a)|)
(assert |runs.claim1.start(lane.b)|)
(assert t!29)
(assert t!32)
(assert t!35)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!39)
(assert t!41)
(check-sat)
(reset)

; obligation 2: two lanes differ in (threadIdx.y * 128 + threadIdx.x) / warpSize, for wave64, block 128x4x1
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 3))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!8 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!11 () (_ BitVec 9) (concat |wave.index| |lane.a|))
(define-fun t!12 () (_ BitVec 10) ((_ zero_extend 1) t!11))
(define-fun t!13 () (_ BitVec 10) (bvlshr t!12 (_ bv7 10)))
(define-fun t!14 () (_ BitVec 32) ((_ zero_extend 22) t!13))
(define-fun t!15 () (_ BitVec 32) (bvmul t!14 (_ bv128 32)))
(define-fun t!16 () (_ BitVec 10) (bvand t!12 (_ bv127 10)))
(define-fun t!17 () (_ BitVec 32) ((_ zero_extend 22) t!16))
(define-fun t!18 () (_ BitVec 32) (bvadd t!15 t!17))
(define-fun t!19 () (_ BitVec 32) (bvlshr t!18 (_ bv6 32)))
(define-fun t!20 () (_ BitVec 9) (concat |wave.index| |lane.b|))
(define-fun t!21 () (_ BitVec 10) ((_ zero_extend 1) t!20))
(define-fun t!22 () (_ BitVec 10) (bvlshr t!21 (_ bv7 10)))
(define-fun t!23 () (_ BitVec 32) ((_ zero_extend 22) t!22))
(define-fun t!24 () (_ BitVec 32) (bvmul t!23 (_ bv128 32)))
(define-fun t!25 () (_ BitVec 10) (bvand t!21 (_ bv127 10)))
(define-fun t!26 () (_ BitVec 32) ((_ zero_extend 22) t!25))
(define-fun t!27 () (_ BitVec 32) (bvadd t!24 t!26))
(define-fun t!28 () (_ BitVec 32) (bvlshr t!27 (_ bv6 32)))
(define-fun t!29 () Bool (distinct t!19 t!28))
(define-fun t!30 () Bool (not |runs.claim1.start(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!32 () Bool (or t!30 |runs.entry(lane.a)|))
(define-fun t!33 () Bool (not |runs.claim1.start(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!35 () Bool (or t!33 |runs.entry(lane.b)|))
(define-fun t!36 () Bool (= |lane.a| |lane.b|))
(define-fun t!37 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!38 () Bool (not t!36))
(define-fun t!39 () Bool (or t!37 t!38))
(define-fun t!40 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!41 () Bool (or t!38 t!40))
(assert t!8)
(assert |runs.claim1.start(lane.a)|)
(assert |runs.claim1.start(lane.b)|)
(assert t!29)
(assert t!32)
(assert t!35)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!39)
(assert t!41)
(check-sat)
