; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: a[threadIdx.y] is uniform
; command: uniprove prove specs/06-fixed-shapes.yaml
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
; input: "../../specs/06-fixed-shapes.yaml" sha256 e2b8c4e8afc0b22977e439fa5f55facf258474f521812a893bcebabefc49cfa2
; digest: sha256 002cad9dd3aabde0a99efca6d03992ef3a10bdfd926c9ef383d836987ddee36c

; obligation 1: two lanes differ in a[threadIdx.y], for wave32, block 128x4x1
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 4))
(declare-const |%a| (_ BitVec 64))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |lane.b| (_ BitVec 5))
(define-fun t!7 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!10 () (_ BitVec 9) (concat |wave.index| |lane.a|))
(define-fun t!11 () (_ BitVec 10) ((_ zero_extend 1) t!10))
(define-fun t!12 () (_ BitVec 10) (bvlshr t!11 (_ bv7 10)))
(define-fun t!13 () (_ BitVec 64) ((_ zero_extend 54) t!12))
(define-fun t!14 () (_ BitVec 64) (bvmul t!13 (_ bv4 64)))
(define-fun t!15 () (_ BitVec 64) (bvadd |%a| t!14))
(declare-const |memory(_)| (_ BitVec 32))
(define-fun t!17 () (_ BitVec 9) (concat |wave.index| |lane.b|))
(define-fun t!18 () (_ BitVec 10) ((_ zero_extend 1) t!17))
(define-fun t!19 () (_ BitVec 10) (bvlshr t!18 (_ bv7 10)))
(define-fun t!20 () (_ BitVec 64) ((_ zero_extend 54) t!19))
(define-fun t!21 () (_ BitVec 64) (bvmul t!20 (_ bv4 64)))
(define-fun t!22 () (_ BitVec 64) (bvadd |%a| t!21))
(declare-const |memory(_) #7| (_ BitVec 32))
(define-fun t!24 () Bool (distinct |memory(_)| |memory(_) #7|))
(define-fun t!25 () Bool (not |runs.claim1.start(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!27 () Bool (or t!25 |runs.entry(lane.a)|))
(define-fun t!28 () Bool (not |runs.claim1.start(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!30 () Bool (or t!28 |runs.entry(lane.b)|))
(define-fun t!31 () Bool (= |lane.a| |lane.b|))
(define-fun t!32 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!33 () Bool (not t!31))
(define-fun t!34 () Bool (or t!32 t!33))
(define-fun t!35 () Bool (= t!15 t!22))
(define-fun t!36 () Bool (= |memory(_)| |memory(_) #7|))
(define-fun t!37 () Bool (not t!35))
(define-fun t!38 () Bool (or t!36 t!37))
(define-fun t!39 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!40 () Bool (or t!33 t!39))
(assert t!7)
(assert |runs.claim1.start(lane.a)|)
(assert |runs.claim1.start(lane.b)|)
(assert t!24)
(assert t!27)
(assert t!30)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!34)
(assert t!38)
(assert t!40)
(check-sat)
(reset)

; obligation 2: two lanes differ in a[threadIdx.y], for wave64, block 128x4x1
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 3))
(declare-const |%a| (_ BitVec 64))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!7 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!10 () (_ BitVec 9) (concat |wave.index| |lane.a|))
(define-fun t!11 () (_ BitVec 10) ((_ zero_extend 1) t!10))
(define-fun t!12 () (_ BitVec 10) (bvlshr t!11 (_ bv7 10)))
(define-fun t!13 () (_ BitVec 64) ((_ zero_extend 54) t!12))
(define-fun t!14 () (_ BitVec 64) (bvmul t!13 (_ bv4 64)))
(define-fun t!15 () (_ BitVec 64) (bvadd |%a| t!14))
(declare-const |memory(_)| (_ BitVec 32))
(define-fun t!17 () (_ BitVec 9) (concat |wave.index| |lane.b|))
(define-fun t!18 () (_ BitVec 10) ((_ zero_extend 1) t!17))
(define-fun t!19 () (_ BitVec 10) (bvlshr t!18 (_ bv7 10)))
(define-fun t!20 () (_ BitVec 64) ((_ zero_extend 54) t!19))
(define-fun t!21 () (_ BitVec 64) (bvmul t!20 (_ bv4 64)))
(define-fun t!22 () (_ BitVec 64) (bvadd |%a| t!21))
(declare-const |memory(_) #7| (_ BitVec 32))
(define-fun t!24 () Bool (distinct |memory(_)| |memory(_) #7|))
(define-fun t!25 () Bool (not |runs.claim1.start(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!27 () Bool (or t!25 |runs.entry(lane.a)|))
(define-fun t!28 () Bool (not |runs.claim1.start(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!30 () Bool (or t!28 |runs.entry(lane.b)|))
(define-fun t!31 () Bool (= |lane.a| |lane.b|))
(define-fun t!32 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!33 () Bool (not t!31))
(define-fun t!34 () Bool (or t!32 t!33))
(define-fun t!35 () Bool (= t!15 t!22))
(define-fun t!36 () Bool (= |memory(_)| |memory(_) #7|))
(define-fun t!37 () Bool (not t!35))
(define-fun t!38 () Bool (or t!36 t!37))
(define-fun t!39 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!40 () Bool (or t!33 t!39))
(assert t!7)
(assert |runs.claim1.start(lane.a)|)
(assert |runs.claim1.start(lane.b)|)
(assert t!24)
(assert t!27)
(assert t!30)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!34)
(assert t!38)
(assert t!40)
(check-sat)
