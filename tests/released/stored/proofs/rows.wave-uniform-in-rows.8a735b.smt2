; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: %wave in @rows is uniform
; assumption: target gfx90a (target-cpu)
; assumption: wave 64 (gfx90a)
; assumption: block 256x1x1 (launch.yaml:1)
; assumption: no partial blocks (uniform-work-group-size)
; assumption: gridDim.x <= 65535 (launch.yaml:1)
; trusted: the reading of the input, and the encoding of each operation's meaning
; trusted: threads fill lanes in linear order, an equation over the integers and so at every width
; trusted: block sizes lie within the bounds found by enumerating the shapes that the assumptions allow
; trusted: constant folding, local identities such as x + 0 = x, and unsigned bounds from intervals
; trusted: each application of an unknown function is a variable, equal to another where their arguments are; so may be a wide product, in either order of its factors, a quotient or a remainder
; trusted: sums and products of n-bit words are those of the integers, modulo 2^n
; trusted: a query holds instances of the lemmas before it, and its sums are in the normal forms that they give
; trusted: data flow: which loop phis and opaque results are uniform, and which loops lanes leave together
; proved by: uniprove 0.1.0, Z3 5.5.0.0
; input: "../rows.ll" sha256 7554b69e8afe1fa9c0d967ac7648eb28ef9ac520ee9ce14f5f5c9d77be12f130
; input: "../launch.yaml" sha256 aaa8c6804299c55a453d956462c08f85b7ff44b17b270772e8e34f95b1ed5355
; digest: sha256 ff9623481d68cace827ea2c3a1aed27554e2239bbd84c372ef2572347b6252a0

; obligation 1: two lanes differ in %wave, for wave64, block 256x1x1
(set-logic QF_BV)
(declare-const |gridDim.x| (_ BitVec 32))
(assert (bvule |gridDim.x| (_ bv16777216 32)))
(declare-const |blockIdx.x| (_ BitVec 32))
(assert (bvule |blockIdx.x| (_ bv16777215 32)))
(declare-const |wave.index| (_ BitVec 2))
(define-fun t!5 () Bool (bvult (_ bv65535 32) |gridDim.x|))
(define-fun t!6 () Bool (not t!5))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!10 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |runs.0(lane.b)| Bool)
(define-fun t!13 () (_ BitVec 8) (concat |wave.index| |lane.a|))
(define-fun t!14 () (_ BitVec 32) ((_ zero_extend 24) t!13))
(define-fun t!15 () (_ BitVec 32) (bvlshr t!14 (_ bv6 32)))
(define-fun t!16 () (_ BitVec 8) (concat |wave.index| |lane.b|))
(define-fun t!17 () (_ BitVec 32) ((_ zero_extend 24) t!16))
(define-fun t!18 () (_ BitVec 32) (bvlshr t!17 (_ bv6 32)))
(define-fun t!19 () Bool (distinct t!15 t!18))
(define-fun t!20 () Bool (bvult |gridDim.x| |blockIdx.x|))
(define-fun t!21 () Bool (not t!20))
(define-fun t!22 () Bool (= |gridDim.x| |blockIdx.x|))
(define-fun t!23 () Bool (not t!22))
(define-fun t!24 () Bool (and t!21 t!23))
(define-fun t!25 () Bool (= |lane.a| |lane.b|))
(define-fun t!26 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!27 () Bool (not t!25))
(define-fun t!28 () Bool (or t!26 t!27))
(assert t!6)
(assert t!10)
(assert |runs.0(lane.a)|)
(assert |runs.0(lane.b)|)
(assert t!19)
(assert t!24)
(assert t!28)
(check-sat)
