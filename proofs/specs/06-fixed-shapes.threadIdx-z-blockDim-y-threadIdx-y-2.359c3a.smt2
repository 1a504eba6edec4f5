; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: (threadIdx.z * blockDim.y + threadIdx.y) / 2 is uniform
; command: uniprove prove specs/06-fixed-shapes.yaml
; assumption: wave 32 or 64
; assumption: block 32x32x2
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
; digest: sha256 f24ac43e7429e97a718d9b19ead85b3a981bdc79aeb8d89c805c6c4ed0e60eaf

; obligation 1: two lanes differ in (threadIdx.z * blockDim.y + threadIdx.y) / 2, for wave32, block 32x32x2
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 6))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |lane.b| (_ BitVec 5))
(define-fun t!9 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim4.end(lane.a)| Bool)
(declare-const |runs.claim4.end(lane.b)| Bool)
(define-fun t!12 () (_ BitVec 11) (concat |wave.index| |lane.a|))
(define-fun t!13 () (_ BitVec 12) ((_ zero_extend 1) t!12))
(define-fun t!14 () (_ BitVec 12) (bvlshr t!13 (_ bv10 12)))
(define-fun t!15 () (_ BitVec 32) ((_ zero_extend 20) t!14))
(define-fun t!16 () (_ BitVec 32) (bvmul t!15 (_ bv32 32)))
(define-fun t!17 () (_ BitVec 12) (bvlshr t!13 (_ bv5 12)))
(define-fun t!18 () (_ BitVec 12) (bvand t!17 (_ bv31 12)))
(define-fun t!19 () (_ BitVec 32) ((_ zero_extend 20) t!18))
(define-fun t!20 () (_ BitVec 32) (bvadd t!16 t!19))
(define-fun t!21 () (_ BitVec 32) (bvlshr t!20 (_ bv1 32)))
(define-fun t!22 () (_ BitVec 11) (concat |wave.index| |lane.b|))
(define-fun t!23 () (_ BitVec 12) ((_ zero_extend 1) t!22))
(define-fun t!24 () (_ BitVec 12) (bvlshr t!23 (_ bv10 12)))
(define-fun t!25 () (_ BitVec 32) ((_ zero_extend 20) t!24))
(define-fun t!26 () (_ BitVec 32) (bvmul t!25 (_ bv32 32)))
(define-fun t!27 () (_ BitVec 12) (bvlshr t!23 (_ bv5 12)))
(define-fun t!28 () (_ BitVec 12) (bvand t!27 (_ bv31 12)))
(define-fun t!29 () (_ BitVec 32) ((_ zero_extend 20) t!28))
(define-fun t!30 () (_ BitVec 32) (bvadd t!26 t!29))
(define-fun t!31 () (_ BitVec 32) (bvlshr t!30 (_ bv1 32)))
(define-fun t!32 () Bool (distinct t!21 t!31))
(define-fun t!33 () Bool (not |runs.claim4.end(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!35 () Bool (or t!33 |runs.entry(lane.a)|))
(define-fun t!36 () Bool (not |runs.claim4.end(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!38 () Bool (or t!36 |runs.entry(lane.b)|))
(define-fun t!39 () Bool (= |lane.a| |lane.b|))
(define-fun t!40 () Bool (= |runs.claim4.end(lane.a)| |runs.claim4.end(lane.b)|))
(define-fun t!41 () Bool (not t!39))
(define-fun t!42 () Bool (or t!40 t!41))
(define-fun t!43 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!44 () Bool (or t!41 t!43))
(assert t!9)
(assert |runs.claim4.end(lane.a)|)
(assert |runs.claim4.end(lane.b)|)
(assert t!32)
(assert t!35)
(assert t!38)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!42)
(assert t!44)
(check-sat)
(reset)

; obligation 2: two lanes differ in (threadIdx.z * blockDim.y + threadIdx.y) / 2, for wave64, block 32x32x2
(set-logic QF_BV)
(declare-const |wave.index| (_ BitVec 5))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!9 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim4.end(lane.a)| Bool)
(declare-const |runs.claim4.end(lane.b)| Bool)
(define-fun t!12 () (_ BitVec 11) (concat |wave.index| |lane.a|))
(define-fun t!13 () (_ BitVec 12) ((_ zero_extend 1) t!12))
(define-fun t!14 () (_ BitVec 12) (bvlshr t!13 (_ bv10 12)))
(define-fun t!15 () (_ BitVec 32) ((_ zero_extend 20) t!14))
(define-fun t!16 () (_ BitVec 32) (bvmul t!15 (_ bv32 32)))
(define-fun t!17 () (_ BitVec 12) (bvlshr t!13 (_ bv5 12)))
(define-fun t!18 () (_ BitVec 12) (bvand t!17 (_ bv31 12)))
(define-fun t!19 () (_ BitVec 32) ((_ zero_extend 20) t!18))
(define-fun t!20 () (_ BitVec 32) (bvadd t!16 t!19))
(define-fun t!21 () (_ BitVec 32) (bvlshr t!20 (_ bv1 32)))
(define-fun t!22 () (_ BitVec 11) (concat |wave.index| |lane.b|))
(define-fun t!23 () (_ BitVec 12) ((_ zero_extend 1) t!22))
(define-fun t!24 () (_ BitVec 12) (bvlshr t!23 (_ bv10 12)))
(define-fun t!25 () (_ BitVec 32) ((_ zero_extend 20) t!24))
(define-fun t!26 () (_ BitVec 32) (bvmul t!25 (_ bv32 32)))
(define-fun t!27 () (_ BitVec 12) (bvlshr t!23 (_ bv5 12)))
(define-fun t!28 () (_ BitVec 12) (bvand t!27 (_ bv31 12)))
(define-fun t!29 () (_ BitVec 32) ((_ zero_extend 20) t!28))
(define-fun t!30 () (_ BitVec 32) (bvadd t!26 t!29))
(define-fun t!31 () (_ BitVec 32) (bvlshr t!30 (_ bv1 32)))
(define-fun t!32 () Bool (distinct t!21 t!31))
(define-fun t!33 () Bool (not |runs.claim4.end(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!35 () Bool (or t!33 |runs.entry(lane.a)|))
(define-fun t!36 () Bool (not |runs.claim4.end(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!38 () Bool (or t!36 |runs.entry(lane.b)|))
(define-fun t!39 () Bool (= |lane.a| |lane.b|))
(define-fun t!40 () Bool (= |runs.claim4.end(lane.a)| |runs.claim4.end(lane.b)|))
(define-fun t!41 () Bool (not t!39))
(define-fun t!42 () Bool (or t!40 t!41))
(define-fun t!43 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!44 () Bool (or t!41 t!43))
(assert t!9)
(assert |runs.claim4.end(lane.a)|)
(assert |runs.claim4.end(lane.b)|)
(assert t!32)
(assert t!35)
(assert t!38)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!42)
(assert t!44)
(check-sat)
