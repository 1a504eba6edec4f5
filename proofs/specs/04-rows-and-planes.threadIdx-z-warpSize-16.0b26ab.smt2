; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: threadIdx.z / (warpSize / 16) is uniform
; command: uniprove prove specs/04-rows-and-planes.yaml
; assumption: wave 32 or 64
; assumption: block 8x2x16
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
; input: "../../specs/04-rows-and-planes.yaml" sha256 46466e309d96a2f74f839d5c4d68b6450c2e0279123ab7b6a720405e80173d59
; digest: sha256 c0a3487512ec74692462f157daa6d86d8d520d2e04af2c863b64bd5b439dd7cd

; obligation 1: two lanes differ in threadIdx.z / (warpSize / 16), for wave32, block 8x2x16
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 3))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |lane.b| (_ BitVec 5))
(define-fun t!6 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.defined(lane.a)| Bool)
(declare-const |runs.defined(lane.b)| Bool)
(define-fun t!9 () (_ BitVec 8) (concat |wave.index| |lane.a|))
(define-fun t!10 () (_ BitVec 9) ((_ zero_extend 1) t!9))
(define-fun t!11 () (_ BitVec 9) (bvlshr t!10 (_ bv4 9)))
(define-fun t!12 () (_ BitVec 32) ((_ zero_extend 23) t!11))
(define-fun t!13 () (_ BitVec 32) (bvlshr t!12 (_ bv1 32)))
(define-fun t!14 () (_ BitVec 8) (concat |wave.index| |lane.b|))
(define-fun t!15 () (_ BitVec 9) ((_ zero_extend 1) t!14))
(define-fun t!16 () (_ BitVec 9) (bvlshr t!15 (_ bv4 9)))
(define-fun t!17 () (_ BitVec 32) ((_ zero_extend 23) t!16))
(define-fun t!18 () (_ BitVec 32) (bvlshr t!17 (_ bv1 32)))
(define-fun t!19 () Bool (distinct t!13 t!18))
(define-fun t!20 () Bool (not |runs.defined(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!22 () Bool (or t!20 |runs.entry(lane.a)|))
(define-fun t!23 () Bool (not |runs.defined(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!25 () Bool (or t!23 |runs.entry(lane.b)|))
(define-fun t!26 () Bool (= |lane.a| |lane.b|))
(define-fun t!27 () Bool (= |runs.defined(lane.a)| |runs.defined(lane.b)|))
(define-fun t!28 () Bool (not t!26))
(define-fun t!29 () Bool (or t!27 t!28))
(define-fun t!30 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!31 () Bool (or t!28 t!30))
(assert t!6)
(assert |runs.defined(lane.a)|)
(assert |runs.defined(lane.b)|)
(assert t!19)
(assert t!22)
(assert t!25)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!29)
(assert t!31)
(check-sat)
(reset)

; obligation 2: two lanes differ in threadIdx.z / (warpSize / 16), for wave64, block 8x2x16
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 2))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!6 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.defined(lane.a)| Bool)
(declare-const |runs.defined(lane.b)| Bool)
(define-fun t!9 () (_ BitVec 8) (concat |wave.index| |lane.a|))
(define-fun t!10 () (_ BitVec 9) ((_ zero_extend 1) t!9))
(define-fun t!11 () (_ BitVec 9) (bvlshr t!10 (_ bv4 9)))
(define-fun t!12 () (_ BitVec 32) ((_ zero_extend 23) t!11))
(define-fun t!13 () (_ BitVec 32) (bvlshr t!12 (_ bv2 32)))
(define-fun t!14 () (_ BitVec 8) (concat |wave.index| |lane.b|))
(define-fun t!15 () (_ BitVec 9) ((_ zero_extend 1) t!14))
(define-fun t!16 () (_ BitVec 9) (bvlshr t!15 (_ bv4 9)))
(define-fun t!17 () (_ BitVec 32) ((_ zero_extend 23) t!16))
(define-fun t!18 () (_ BitVec 32) (bvlshr t!17 (_ bv2 32)))
(define-fun t!19 () Bool (distinct t!13 t!18))
(define-fun t!20 () Bool (not |runs.defined(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!22 () Bool (or t!20 |runs.entry(lane.a)|))
(define-fun t!23 () Bool (not |runs.defined(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!25 () Bool (or t!23 |runs.entry(lane.b)|))
(define-fun t!26 () Bool (= |lane.a| |lane.b|))
(define-fun t!27 () Bool (= |runs.defined(lane.a)| |runs.defined(lane.b)|))
(define-fun t!28 () Bool (not t!26))
(define-fun t!29 () Bool (or t!27 t!28))
(define-fun t!30 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!31 () Bool (or t!28 t!30))
(assert t!6)
(assert |runs.defined(lane.a)|)
(assert |runs.defined(lane.b)|)
(assert t!19)
(assert t!22)
(assert t!25)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!29)
(assert t!31)
(check-sat)
