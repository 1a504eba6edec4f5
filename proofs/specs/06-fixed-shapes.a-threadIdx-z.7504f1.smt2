; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: a[threadIdx.z] is uniform
; command: uniprove prove specs/06-fixed-shapes.yaml
; assumption: wave 32 or 64
; assumption: block 64x1x3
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
; digest: sha256 582b6d19270702dae0042ce1bc5ae97c000b4d0ba21a8361d11973a68959813b

; obligation 1: two lanes differ in a[threadIdx.z], for wave32, block 64x1x3
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 3))
(assert (bvule |wave.index| (_ bv5 3)))
(declare-const |%a| (_ BitVec 64))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |lane.b| (_ BitVec 5))
(define-fun t!7 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!10 () (_ BitVec 8) (concat |wave.index| |lane.a|))
(define-fun t!11 () (_ BitVec 8) (bvlshr t!10 (_ bv6 8)))
(define-fun t!12 () (_ BitVec 64) ((_ zero_extend 56) t!11))
(define-fun t!13 () (_ BitVec 64) (bvmul t!12 (_ bv4 64)))
(define-fun t!14 () (_ BitVec 64) (bvadd |%a| t!13))
(declare-const |memory(_)| (_ BitVec 32))
(define-fun t!16 () (_ BitVec 8) (concat |wave.index| |lane.b|))
(define-fun t!17 () (_ BitVec 8) (bvlshr t!16 (_ bv6 8)))
(define-fun t!18 () (_ BitVec 64) ((_ zero_extend 56) t!17))
(define-fun t!19 () (_ BitVec 64) (bvmul t!18 (_ bv4 64)))
(define-fun t!20 () (_ BitVec 64) (bvadd |%a| t!19))
(declare-const |memory(_) #7| (_ BitVec 32))
(define-fun t!22 () Bool (distinct |memory(_)| |memory(_) #7|))
(define-fun t!23 () Bool (not |runs.claim1.start(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!25 () Bool (or t!23 |runs.entry(lane.a)|))
(define-fun t!26 () Bool (not |runs.claim1.start(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!28 () Bool (or t!26 |runs.entry(lane.b)|))
(define-fun t!29 () Bool (= |lane.a| |lane.b|))
(define-fun t!30 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!31 () Bool (not t!29))
(define-fun t!32 () Bool (or t!30 t!31))
(define-fun t!33 () Bool (= t!14 t!20))
(define-fun t!34 () Bool (= |memory(_)| |memory(_) #7|))
(define-fun t!35 () Bool (not t!33))
(define-fun t!36 () Bool (or t!34 t!35))
(define-fun t!37 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!38 () Bool (or t!31 t!37))
(assert t!7)
(assert |runs.claim1.start(lane.a)|)
(assert |runs.claim1.start(lane.b)|)
(assert t!22)
(assert t!25)
(assert t!28)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!32)
(assert t!36)
(assert t!38)
(check-sat)
(reset)

; obligation 2: two lanes differ in a[threadIdx.z], for wave64, block 64x1x3
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 2))
(assert (bvule |wave.index| (_ bv2 2)))
(declare-const |%a| (_ BitVec 64))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!7 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!10 () (_ BitVec 8) (concat |wave.index| |lane.a|))
(define-fun t!11 () (_ BitVec 8) (bvlshr t!10 (_ bv6 8)))
(define-fun t!12 () (_ BitVec 64) ((_ zero_extend 56) t!11))
(define-fun t!13 () (_ BitVec 64) (bvmul t!12 (_ bv4 64)))
(define-fun t!14 () (_ BitVec 64) (bvadd |%a| t!13))
(declare-const |memory(_)| (_ BitVec 32))
(define-fun t!16 () (_ BitVec 8) (concat |wave.index| |lane.b|))
(define-fun t!17 () (_ BitVec 8) (bvlshr t!16 (_ bv6 8)))
(define-fun t!18 () (_ BitVec 64) ((_ zero_extend 56) t!17))
(define-fun t!19 () (_ BitVec 64) (bvmul t!18 (_ bv4 64)))
(define-fun t!20 () (_ BitVec 64) (bvadd |%a| t!19))
(declare-const |memory(_) #7| (_ BitVec 32))
(define-fun t!22 () Bool (distinct |memory(_)| |memory(_) #7|))
(define-fun t!23 () Bool (not |runs.claim1.start(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!25 () Bool (or t!23 |runs.entry(lane.a)|))
(define-fun t!26 () Bool (not |runs.claim1.start(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!28 () Bool (or t!26 |runs.entry(lane.b)|))
(define-fun t!29 () Bool (= |lane.a| |lane.b|))
(define-fun t!30 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!31 () Bool (not t!29))
(define-fun t!32 () Bool (or t!30 t!31))
(define-fun t!33 () Bool (= t!14 t!20))
(define-fun t!34 () Bool (= |memory(_)| |memory(_) #7|))
(define-fun t!35 () Bool (not t!33))
(define-fun t!36 () Bool (or t!34 t!35))
(define-fun t!37 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!38 () Bool (or t!31 t!37))
(assert t!7)
(assert |runs.claim1.start(lane.a)|)
(assert |runs.claim1.start(lane.b)|)
(assert t!22)
(assert t!25)
(assert t!28)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!32)
(assert t!36)
(assert t!38)
(check-sat)
