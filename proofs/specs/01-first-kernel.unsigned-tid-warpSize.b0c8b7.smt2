; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: (unsigned)tid / warpSize is uniform
; command: uniprove prove specs/01-first-kernel.yaml
; assumption: wave 32 or 64
; assumption: block 256x1x1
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
; input: "../../specs/01-first-kernel.yaml" sha256 9577f015800123154301d218f0d083c37b7dd193628793356f3c5a64ce3cc347
; digest: sha256 361f81798fa101fe37aa53ee3ec2311ab1c7179c1286759011a63ef76807e30a

; obligation 1: two lanes differ in (unsigned)tid / warpSize, for wave32, block 256x1x1
(set-logic QF_BV)
(declare-const |gridDim.x| (_ BitVec 32))
(declare-const |blockIdx.x| (_ BitVec 32))
(assert (bvule |blockIdx.x| (_ bv4294967294 32)))
(declare-const |wave.index| (_ BitVec 3))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |lane.b| (_ BitVec 5))
(define-fun t!7 () (_ BitVec 32) (bvmul |blockIdx.x| (_ bv256 32)))
(define-fun t!9 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim3.end(lane.a)| Bool)
(declare-const |runs.claim3.end(lane.b)| Bool)
(define-fun t!12 () (_ BitVec 8) (concat |wave.index| |lane.a|))
(define-fun t!13 () (_ BitVec 32) ((_ zero_extend 24) t!12))
(define-fun t!14 () (_ BitVec 32) (bvadd t!7 t!13))
(define-fun t!15 () (_ BitVec 32) (bvlshr t!14 (_ bv5 32)))
(define-fun t!16 () (_ BitVec 8) (concat |wave.index| |lane.b|))
(define-fun t!17 () (_ BitVec 32) ((_ zero_extend 24) t!16))
(define-fun t!18 () (_ BitVec 32) (bvadd t!7 t!17))
(define-fun t!19 () (_ BitVec 32) (bvlshr t!18 (_ bv5 32)))
(define-fun t!20 () Bool (distinct t!15 t!19))
(define-fun t!21 () Bool (not |runs.claim3.end(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!23 () Bool (or t!21 |runs.entry(lane.a)|))
(define-fun t!24 () Bool (not |runs.claim3.end(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!26 () Bool (or t!24 |runs.entry(lane.b)|))
(define-fun t!27 () Bool (bvult |gridDim.x| |blockIdx.x|))
(define-fun t!28 () Bool (not t!27))
(define-fun t!29 () Bool (= |gridDim.x| |blockIdx.x|))
(define-fun t!30 () Bool (not t!29))
(define-fun t!31 () Bool (and t!28 t!30))
(define-fun t!32 () Bool (= |lane.a| |lane.b|))
(define-fun t!33 () Bool (= |runs.claim3.end(lane.a)| |runs.claim3.end(lane.b)|))
(define-fun t!34 () Bool (not t!32))
(define-fun t!35 () Bool (or t!33 t!34))
(define-fun t!36 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!37 () Bool (or t!34 t!36))
(assert t!9)
(assert |runs.claim3.end(lane.a)|)
(assert |runs.claim3.end(lane.b)|)
(assert t!20)
(assert t!23)
(assert t!26)
(assert t!31)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!35)
(assert t!37)
(check-sat)
(reset)

; obligation 2: two lanes differ in (unsigned)tid / warpSize, for wave64, block 256x1x1
(set-logic QF_BV)
(declare-const |gridDim.x| (_ BitVec 32))
(declare-const |blockIdx.x| (_ BitVec 32))
(assert (bvule |blockIdx.x| (_ bv4294967294 32)))
(declare-const |wave.index| (_ BitVec 2))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!7 () (_ BitVec 32) (bvmul |blockIdx.x| (_ bv256 32)))
(define-fun t!9 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim3.end(lane.a)| Bool)
(declare-const |runs.claim3.end(lane.b)| Bool)
(define-fun t!12 () (_ BitVec 8) (concat |wave.index| |lane.a|))
(define-fun t!13 () (_ BitVec 32) ((_ zero_extend 24) t!12))
(define-fun t!14 () (_ BitVec 32) (bvadd t!7 t!13))
(define-fun t!15 () (_ BitVec 32) (bvlshr t!14 (_ bv6 32)))
(define-fun t!16 () (_ BitVec 8) (concat |wave.index| |lane.b|))
(define-fun t!17 () (_ BitVec 32) ((_ zero_extend 24) t!16))
(define-fun t!18 () (_ BitVec 32) (bvadd t!7 t!17))
(define-fun t!19 () (_ BitVec 32) (bvlshr t!18 (_ bv6 32)))
(define-fun t!20 () Bool (distinct t!15 t!19))
(define-fun t!21 () Bool (not |runs.claim3.end(lane.a)|))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!23 () Bool (or t!21 |runs.entry(lane.a)|))
(define-fun t!24 () Bool (not |runs.claim3.end(lane.b)|))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!26 () Bool (or t!24 |runs.entry(lane.b)|))
(define-fun t!27 () Bool (bvult |gridDim.x| |blockIdx.x|))
(define-fun t!28 () Bool (not t!27))
(define-fun t!29 () Bool (= |gridDim.x| |blockIdx.x|))
(define-fun t!30 () Bool (not t!29))
(define-fun t!31 () Bool (and t!28 t!30))
(define-fun t!32 () Bool (= |lane.a| |lane.b|))
(define-fun t!33 () Bool (= |runs.claim3.end(lane.a)| |runs.claim3.end(lane.b)|))
(define-fun t!34 () Bool (not t!32))
(define-fun t!35 () Bool (or t!33 t!34))
(define-fun t!36 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!37 () Bool (or t!34 t!36))
(assert t!9)
(assert |runs.claim3.end(lane.a)|)
(assert |runs.claim3.end(lane.b)|)
(assert t!20)
(assert t!23)
(assert t!26)
(assert t!31)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!35)
(assert t!37)
(check-sat)
