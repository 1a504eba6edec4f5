; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: (threadIdx.y * 65 + threadIdx.x) / 64 is uniform
; command: uniprove prove specs/04-rows-and-planes.yaml
; assumption: wave 64
; assumption: block 65x2x1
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
; digest: sha256 72de6203c7c9d121e98a6840acc98a17e314ce782a18e7a1ebd274adc669c2c0

; obligation 1: two lanes differ in (threadIdx.y * 65 + threadIdx.x) / 64, for wave64, block 65x2x1
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 2))
(assert (bvule |wave.index| (_ bv2 2)))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!9 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(define-fun t!11 () (_ BitVec 8) (concat |wave.index| |lane.a|))
(define-fun t!12 () Bool (bvult t!11 (_ bv130 8)))
(define-fun t!13 () Bool (and |runs.claim1.start(lane.a)| t!12))
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!15 () (_ BitVec 8) (concat |wave.index| |lane.b|))
(define-fun t!16 () Bool (bvult t!15 (_ bv130 8)))
(define-fun t!17 () Bool (and |runs.claim1.start(lane.b)| t!16))
(define-fun t!18 () (_ BitVec 8) (bvudiv t!11 (_ bv65 8)))
(define-fun t!19 () (_ BitVec 8) (bvand t!18 (_ bv1 8)))
(define-fun t!20 () (_ BitVec 32) ((_ zero_extend 24) t!19))
(define-fun t!21 () (_ BitVec 32) (bvmul t!20 (_ bv65 32)))
(define-fun t!22 () (_ BitVec 8) (bvurem t!11 (_ bv65 8)))
(define-fun t!23 () (_ BitVec 32) ((_ zero_extend 24) t!22))
(define-fun t!24 () (_ BitVec 32) (bvadd t!21 t!23))
(define-fun t!25 () (_ BitVec 32) (bvlshr t!24 (_ bv6 32)))
(define-fun t!26 () (_ BitVec 8) (bvudiv t!15 (_ bv65 8)))
(define-fun t!27 () (_ BitVec 8) (bvand t!26 (_ bv1 8)))
(define-fun t!28 () (_ BitVec 32) ((_ zero_extend 24) t!27))
(define-fun t!29 () (_ BitVec 32) (bvmul t!28 (_ bv65 32)))
(define-fun t!30 () (_ BitVec 8) (bvurem t!15 (_ bv65 8)))
(define-fun t!31 () (_ BitVec 32) ((_ zero_extend 24) t!30))
(define-fun t!32 () (_ BitVec 32) (bvadd t!29 t!31))
(define-fun t!33 () (_ BitVec 32) (bvlshr t!32 (_ bv6 32)))
(define-fun t!34 () Bool (distinct t!25 t!33))
(define-fun t!35 () Bool (not t!13))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!37 () Bool (and t!12 |runs.entry(lane.a)|))
(define-fun t!38 () Bool (or t!35 t!37))
(define-fun t!39 () Bool (not t!17))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!41 () Bool (and t!16 |runs.entry(lane.b)|))
(define-fun t!42 () Bool (or t!39 t!41))
(define-fun t!43 () Bool (= |lane.a| |lane.b|))
(define-fun t!44 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!45 () Bool (not t!43))
(define-fun t!46 () Bool (or t!44 t!45))
(define-fun t!47 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!48 () Bool (or t!45 t!47))
(assert t!9)
(assert t!13)
(assert t!17)
(assert t!34)
(assert t!38)
(assert t!42)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!46)
(assert t!48)
(check-sat)
