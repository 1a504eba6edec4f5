; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: a[threadIdx.x] is uniform
; command: uniprove prove specs/06-fixed-shapes.yaml
; assumption: wave 32 or 64
; assumption: block 1x4x1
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
; digest: sha256 7d1248db624139484de835fb1a6ede4a18d72b5029634f3c50fa3bed7073e203

; obligation 1: two lanes differ in a[threadIdx.x], for wave32, block 1x4x1
(set-logic QF_BV)
(declare-const |%a| (_ BitVec 64))
(declare-const |lane.a| (_ BitVec 5))
(declare-const |lane.b| (_ BitVec 5))
(declare-const |memory(%a)| (_ BitVec 32))
(define-fun t!7 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(define-fun t!9 () (_ BitVec 6) (concat (ite false #b1 #b0) |lane.a|))
(define-fun t!10 () Bool (bvult t!9 (_ bv4 6)))
(define-fun t!11 () Bool (and |runs.claim1.start(lane.a)| t!10))
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!13 () (_ BitVec 6) (concat (ite false #b1 #b0) |lane.b|))
(define-fun t!14 () Bool (bvult t!13 (_ bv4 6)))
(define-fun t!15 () Bool (and |runs.claim1.start(lane.b)| t!14))
(define-fun t!16 () Bool (distinct |memory(%a)| |memory(%a)|))
(define-fun t!17 () Bool (not t!11))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!19 () Bool (and t!10 |runs.entry(lane.a)|))
(define-fun t!20 () Bool (or t!17 t!19))
(define-fun t!21 () Bool (not t!15))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!23 () Bool (and t!14 |runs.entry(lane.b)|))
(define-fun t!24 () Bool (or t!21 t!23))
(define-fun t!25 () Bool (= |lane.a| |lane.b|))
(define-fun t!26 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!27 () Bool (not t!25))
(define-fun t!28 () Bool (or t!26 t!27))
(define-fun t!29 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!30 () Bool (or t!27 t!29))
(assert t!7)
(assert t!11)
(assert t!15)
(assert t!16)
(assert t!20)
(assert t!24)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!28)
(assert t!30)
(check-sat)
(reset)

; obligation 2: two lanes differ in a[threadIdx.x], for wave64, block 1x4x1
(set-logic QF_BV)
(declare-const |%a| (_ BitVec 64))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |memory(%a)| (_ BitVec 32))
(define-fun t!7 () Bool (bvult |lane.a| |lane.b|))
(declare-const |runs.claim1.start(lane.a)| Bool)
(define-fun t!9 () (_ BitVec 7) (concat (ite false #b1 #b0) |lane.a|))
(define-fun t!10 () Bool (bvult t!9 (_ bv4 7)))
(define-fun t!11 () Bool (and |runs.claim1.start(lane.a)| t!10))
(declare-const |runs.claim1.start(lane.b)| Bool)
(define-fun t!13 () (_ BitVec 7) (concat (ite false #b1 #b0) |lane.b|))
(define-fun t!14 () Bool (bvult t!13 (_ bv4 7)))
(define-fun t!15 () Bool (and |runs.claim1.start(lane.b)| t!14))
(define-fun t!16 () Bool (distinct |memory(%a)| |memory(%a)|))
(define-fun t!17 () Bool (not t!11))
(declare-const |runs.entry(lane.a)| Bool)
(define-fun t!19 () Bool (and t!10 |runs.entry(lane.a)|))
(define-fun t!20 () Bool (or t!17 t!19))
(define-fun t!21 () Bool (not t!15))
(declare-const |runs.entry(lane.b)| Bool)
(define-fun t!23 () Bool (and t!14 |runs.entry(lane.b)|))
(define-fun t!24 () Bool (or t!21 t!23))
(define-fun t!25 () Bool (= |lane.a| |lane.b|))
(define-fun t!26 () Bool (= |runs.claim1.start(lane.a)| |runs.claim1.start(lane.b)|))
(define-fun t!27 () Bool (not t!25))
(define-fun t!28 () Bool (or t!26 t!27))
(define-fun t!29 () Bool (= |runs.entry(lane.a)| |runs.entry(lane.b)|))
(define-fun t!30 () Bool (or t!27 t!29))
(assert t!7)
(assert t!11)
(assert t!15)
(assert t!16)
(assert t!20)
(assert t!24)
(assert |runs.entry(lane.a)|)
(assert |runs.entry(lane.b)|)
(assert t!28)
(assert t!30)
(check-sat)
