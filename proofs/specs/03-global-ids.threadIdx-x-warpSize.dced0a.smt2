; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: threadIdx.x / warpSize is uniform
; command: uniprove prove specs/03-global-ids.yaml
; assumption: wave 64
; assumption: block 65x1x1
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
; input: "../../specs/03-global-ids.yaml" sha256 f9f4058f09c59f471d9e8fe4df251c085a9eb21ff5017eb1c91d0821f8cc1cd7
; digest: sha256 7b2cf5716704df5a5e662213df42e798691a75a1ffb552bbd7f1c4ab31e12ae5

; obligation 1: two lanes differ in threadIdx.x / warpSize, for wave64, block 65x1x1
(set-logic QF_BV)
(declare-const |wave.index| Bool)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!6 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(define-fun t!8 () (_ BitVec 7) (concat (ite |wave.index| #b1 #b0) |lane.a|))
(define-fun t!9 () Bool (bvult t!8 (_ bv65 7)))
(define-fun t!10 () Bool (and |runs.claim1.start(lane.a)| t!9))
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!12 () (_ BitVec 7) (concat (ite |wave.index| #b1 #b0) |lane.b|))
(define-fun t!13 () Bool (bvult t!12 (_ bv65 7)))
(define-fun t!14 () Bool (and |runs.claim1.start(lane.b)| t!13))
(define-fun t!15 () (_ BitVec 32) ((_ zero_extend 25) t!8))
(define-fun t!16 () (_ BitVec 32) (bvlshr t!15 (_ bv6 32)))
(define-fun t!17 () (_ BitVec 32) ((_ zero_extend 25) t!12))
(define-fun t!18 () (_ BitVec 32) (bvlshr t!17 (_ bv6 32)))
(define-fun t!19 () Bool (distinct t!16 t!18))
(define-fun t!20 () Bool (not t!10))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!22 () Bool (and t!9 |runs.entry(lane.a)|))
(define-fun t!23 () Bool (or t!20 t!22))
(define-fun t!24 () Bool (not t!14))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!26 () Bool (and t!13 |runs.entry(lane.b)|))
(define-fun t!27 () Bool (or t!24 t!26))
(define-fun t!28 () Bool (= |lane.a| |lane.b|))
(define-fun t!29 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!30 () Bool (not t!28))
(define-fun t!31 () Bool (or t!29 t!30))
(define-fun t!32 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!33 () Bool (or t!30 t!32))
(assert t!6)
(assert t!10)
(assert t!14)
(assert t!19)
(assert t!23)
(assert t!27)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!31)
(assert t!33)
(check-sat)
