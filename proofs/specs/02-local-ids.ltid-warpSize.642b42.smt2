; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: ltid / warpSize is uniform
; command: uniprove prove specs/02-local-ids.yaml
; assumption: wave 32 or 64
; assumption: any block of up to 1024 threads
; assumption: no edge blocks
; assumption: assume blockDim.y == 1 && blockDim.z == 1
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
; input: "../../specs/02-local-ids.yaml" sha256 31ae46d5c47ab302ef20cd082e3958746fb16990b4e549969ff627a4ad792d61
; digest: sha256 8986f2ef85886eda838531b72cc584de06e98fc0b0a0e129d6a342e2017e1385

; obligation 1: two lanes differ in ltid / warpSize, for wave32, block [1..1024]x1x1
(set-logic QF_BV)
(declare-const |blockDim.x| (_ BitVec 11))
(assert (bvule |blockDim.x| (_ bv1024 11)))
(define-fun t!2 () (_ BitVec 16) ((_ zero_extend 5) |blockDim.x|))
(declare-const |wave.index| (_ BitVec 5))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |lane.b| (_ BitVec 5))
(define-fun t!9 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(define-fun t!11 () (_ BitVec 10) (concat |wave.index| |lane.a|))
(define-fun t!12 () (_ BitVec 11) ((_ zero_extend 1) t!11))
(define-fun t!13 () Bool (bvult t!12 |blockDim.x|))
(define-fun t!14 () Bool (and |runs.claim1.start(lane.a)| t!13))
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!16 () (_ BitVec 10) (concat |wave.index| |lane.b|))
(define-fun t!17 () (_ BitVec 11) ((_ zero_extend 1) t!16))
(define-fun t!18 () Bool (bvult t!17 |blockDim.x|))
(define-fun t!19 () Bool (and |runs.claim1.start(lane.b)| t!18))
(define-fun t!20 () (_ BitVec 32) ((_ zero_extend 22) t!11))
(define-fun t!21 () (_ BitVec 32) (bvlshr t!20 (_ bv5 32)))
(define-fun t!22 () (_ BitVec 32) ((_ zero_extend 22) t!16))
(define-fun t!23 () (_ BitVec 32) (bvlshr t!22 (_ bv5 32)))
(define-fun t!24 () Bool (distinct t!21 t!23))
(define-fun t!25 () Bool (bvult t!2 (_ bv1 16)))
(define-fun t!26 () Bool (not t!25))
(define-fun t!27 () (_ BitVec 32) ((_ zero_extend 21) |blockDim.x|))
(define-fun t!28 () Bool (bvult t!27 (_ bv1 32)))
(define-fun t!29 () Bool (not t!28))
(define-fun t!30 () Bool (not t!14))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!32 () Bool (and t!13 |runs.entry(lane.a)|))
(define-fun t!33 () Bool (or t!30 t!32))
(define-fun t!34 () Bool (not t!19))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!36 () Bool (and t!18 |runs.entry(lane.b)|))
(define-fun t!37 () Bool (or t!34 t!36))
(define-fun t!38 () Bool (= |lane.a| |lane.b|))
(define-fun t!39 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!40 () Bool (not t!38))
(define-fun t!41 () Bool (or t!39 t!40))
(define-fun t!42 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!43 () Bool (or t!40 t!42))
(assert t!9)
(assert t!14)
(assert t!19)
(assert t!24)
(assert t!26)
(assert t!29)
(assert t!33)
(assert t!37)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!41)
(assert t!43)
(check-sat)
(reset)

; obligation 2: two lanes differ in ltid / warpSize, for wave64, block [1..1024]x1x1
(set-logic QF_BV)
(declare-const |blockDim.x| (_ BitVec 11))
(assert (bvule |blockDim.x| (_ bv1024 11)))
(define-fun t!2 () (_ BitVec 16) ((_ zero_extend 5) |blockDim.x|))
(declare-const |wave.index| (_ BitVec 4))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!9 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(define-fun t!11 () (_ BitVec 10) (concat |wave.index| |lane.a|))
(define-fun t!12 () (_ BitVec 11) ((_ zero_extend 1) t!11))
(define-fun t!13 () Bool (bvult t!12 |blockDim.x|))
(define-fun t!14 () Bool (and |runs.claim1.start(lane.a)| t!13))
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!16 () (_ BitVec 10) (concat |wave.index| |lane.b|))
(define-fun t!17 () (_ BitVec 11) ((_ zero_extend 1) t!16))
(define-fun t!18 () Bool (bvult t!17 |blockDim.x|))
(define-fun t!19 () Bool (and |runs.claim1.start(lane.b)| t!18))
(define-fun t!20 () (_ BitVec 32) ((_ zero_extend 22) t!11))
(define-fun t!21 () (_ BitVec 32) (bvlshr t!20 (_ bv6 32)))
(define-fun t!22 () (_ BitVec 32) ((_ zero_extend 22) t!16))
(define-fun t!23 () (_ BitVec 32) (bvlshr t!22 (_ bv6 32)))
(define-fun t!24 () Bool (distinct t!21 t!23))
(define-fun t!25 () Bool (bvult t!2 (_ bv1 16)))
(define-fun t!26 () Bool (not t!25))
(define-fun t!27 () (_ BitVec 32) ((_ zero_extend 21) |blockDim.x|))
(define-fun t!28 () Bool (bvult t!27 (_ bv1 32)))
(define-fun t!29 () Bool (not t!28))
(define-fun t!30 () Bool (not t!14))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!32 () Bool (and t!13 |runs.entry(lane.a)|))
(define-fun t!33 () Bool (or t!30 t!32))
(define-fun t!34 () Bool (not t!19))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!36 () Bool (and t!18 |runs.entry(lane.b)|))
(define-fun t!37 () Bool (or t!34 t!36))
(define-fun t!38 () Bool (= |lane.a| |lane.b|))
(define-fun t!39 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!40 () Bool (not t!38))
(define-fun t!41 () Bool (or t!39 t!40))
(define-fun t!42 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!43 () Bool (or t!40 t!42))
(assert t!9)
(assert t!14)
(assert t!19)
(assert t!24)
(assert t!26)
(assert t!29)
(assert t!33)
(assert t!37)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!41)
(assert t!43)
(check-sat)
