; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_lane_of_swap refines @src_lane_of_swap
; command: uniprove verify specs/rewrites/nested-reads.ll
; source IR: sha256 bdf4c7fec46a8fe9bb23f40c2df1545f5fd07b1fa76f1bcab8f63e6c74cdd704
; target IR: sha256 bdf4c7fec46a8fe9bb23f40c2df1545f5fd07b1fa76f1bcab8f63e6c74cdd704
; assumption: target gfx1100 (target-cpu)
; assumption: wave 64 (+wavefrontsize64)
; assumption: any block shape
; assumption: the last block of each dimension may be partial (nothing promises otherwise)
; assumption: thread ids may be spread over lanes in any way
; assumption: any set of lanes may enter
; premise: lanes rejoin after a branch and at a loop's exit
; premise: a float operation gives equal bits for equal operands
; premise: there are no data races
; premise: arguments and memory hold no undef from outside
; premise: reading an inactive lane gives poison, as does a divergent operand that must be uniform, and a member of a mask that never entered has exited
; trusted: the reading of the input, and the encoding of each operation's meaning
; trusted: threads fill lanes in linear order, an equation over the integers and so at every width
; trusted: block sizes lie within the bounds found by enumerating the shapes that the assumptions allow
; trusted: constant folding, local identities such as x + 0 = x, and unsigned bounds from intervals
; trusted: each application of an unknown function is a variable, equal to another where their arguments are; so may be a wide product, in either order of its factors, a quotient or a remainder
; trusted: sums and products of n-bit words are those of the integers, modulo 2^n
; trusted: a query holds instances of the lemmas before it, and its sums are in the normal forms that they give
; trusted: values of the same form, with operands that refine, refine; and by induction so does the whole run
; trusted: data flow: which loop phis and opaque results are uniform, and which loops lanes leave together
; proved by: uniprove 0.1.0, Z3 5.5.0.0
; input: "../../specs/rewrites/nested-reads.ll" sha256 bdf4c7fec46a8fe9bb23f40c2df1545f5fd07b1fa76f1bcab8f63e6c74cdd704
; digest: sha256 6eb7efe22caa7d768f56c55b3c67f0879604cf9dd38230974cbb2450b6f810f7

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!4 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |runs.0(3)| Bool)
(declare-const |is.active(3)| Bool)
(define-fun t!8 () Bool (and |runs.0(3)| |is.active(3)|))
(define-fun t!9 () Bool (not t!8))
(declare-const |%v(35)| (_ BitVec 32))
(declare-const |is.active(35)| Bool)
(declare-const |runs.0(35)| Bool)
(define-fun t!14 () Bool (and |is.active(35)| |runs.0(35)|))
(define-fun t!15 () Bool (not t!14))
(define-fun t!16 () Bool (or t!9 t!15))
(define-fun t!17 () Bool (distinct |%v(35)| |%v(35)|))
(define-fun t!18 () Bool (or t!15 t!17))
(define-fun t!19 () Bool (not t!16))
(define-fun t!20 () Bool (and t!18 t!19))
(define-fun t!21 () Bool (= |lane.a| (_ bv3 6)))
(define-fun t!22 () Bool (= |runs.0(lane.a)| |runs.0(3)|))
(define-fun t!23 () Bool (not t!21))
(define-fun t!24 () Bool (or t!22 t!23))
(define-fun t!25 () Bool (= |lane.a| (_ bv35 6)))
(define-fun t!26 () Bool (= |runs.0(lane.a)| |runs.0(35)|))
(define-fun t!27 () Bool (not t!25))
(define-fun t!28 () Bool (or t!26 t!27))
(define-fun t!29 () Bool (= |is.active(lane.a)| |is.active(3)|))
(define-fun t!30 () Bool (or t!23 t!29))
(define-fun t!31 () Bool (= |is.active(lane.a)| |is.active(35)|))
(define-fun t!32 () Bool (or t!27 t!31))
(assert t!4)
(assert t!20)
(assert |runs.0(lane.a)|)
(assert |runs.0(3)|)
(assert |runs.0(35)|)
(assert t!24)
(assert t!28)
(assert t!30)
(assert t!32)
(check-sat)
