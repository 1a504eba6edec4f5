; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_lane_of_lane refines @src_lane_of_lane
; command: uniprove verify specs/rewrites/nested-reads.ll
; source IR: sha256 bdf4c7fec46a8fe9bb23f40c2df1545f5fd07b1fa76f1bcab8f63e6c74cdd704
; target IR: sha256 bdf4c7fec46a8fe9bb23f40c2df1545f5fd07b1fa76f1bcab8f63e6c74cdd704
; assumption: wave 32 or 64 (no GPU is named)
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
; digest: sha256 3af40f89b069596985c63ea3dae48b8e8fcbbe25d3fe2fd59bc46c81d070be18

; obligation 1: %r does not refine %r, for wave32, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%l| (_ BitVec 32))
(declare-const |%k| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 5))
(define-fun t!4 () (_ BitVec 5) ((_ extract 4 0) |%l|))
(declare-const |runs.0(_)| Bool)
(declare-const |is.active(_)| Bool)
(define-fun t!7 () Bool (and |runs.0(_)| |is.active(_)|))
(define-fun t!8 () Bool (not t!7))
(declare-const |%v(_)| (_ BitVec 32))
(define-fun t!10 () (_ BitVec 5) ((_ extract 4 0) |%k|))
(declare-const |runs.0(_) #6| Bool)
(declare-const |is.active(_) #7| Bool)
(define-fun t!13 () Bool (and |runs.0(_) #6| |is.active(_) #7|))
(define-fun t!14 () Bool (not t!13))
(define-fun t!15 () Bool (or t!8 t!14))
(define-fun t!16 () Bool (distinct |%v(_)| |%v(_)|))
(define-fun t!17 () Bool (or t!8 t!16))
(define-fun t!18 () Bool (not t!15))
(define-fun t!19 () Bool (and t!17 t!18))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!22 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!23 () Bool (= t!4 t!10))
(define-fun t!24 () Bool (= |runs.0(_)| |runs.0(_) #6|))
(define-fun t!25 () Bool (not t!23))
(define-fun t!26 () Bool (or t!24 t!25))
(define-fun t!27 () Bool (= |lane.a| t!4))
(define-fun t!28 () Bool (= |runs.0(_)| |runs.0(lane.a)|))
(define-fun t!29 () Bool (not t!27))
(define-fun t!30 () Bool (or t!28 t!29))
(define-fun t!31 () Bool (= |lane.a| t!10))
(define-fun t!32 () Bool (= |runs.0(_) #6| |runs.0(lane.a)|))
(define-fun t!33 () Bool (not t!31))
(define-fun t!34 () Bool (or t!32 t!33))
(define-fun t!35 () Bool (= |is.active(_)| |is.active(_) #7|))
(define-fun t!36 () Bool (or t!25 t!35))
(define-fun t!37 () Bool (= |is.active(_)| |is.active(lane.a)|))
(define-fun t!38 () Bool (or t!29 t!37))
(define-fun t!39 () Bool (= |is.active(_) #7| |is.active(lane.a)|))
(define-fun t!40 () Bool (or t!33 t!39))
(assert t!22)
(assert t!19)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert |runs.0(_) #6|)
(assert t!26)
(assert t!30)
(assert t!34)
(assert t!36)
(assert t!38)
(assert t!40)
(check-sat)
(reset)

; obligation 2: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%l| (_ BitVec 32))
(declare-const |%k| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!4 () (_ BitVec 6) ((_ extract 5 0) |%l|))
(declare-const |runs.0(_)| Bool)
(declare-const |is.active(_)| Bool)
(define-fun t!7 () Bool (and |runs.0(_)| |is.active(_)|))
(define-fun t!8 () Bool (not t!7))
(declare-const |%v(_)| (_ BitVec 32))
(define-fun t!10 () (_ BitVec 6) ((_ extract 5 0) |%k|))
(declare-const |runs.0(_) #6| Bool)
(declare-const |is.active(_) #7| Bool)
(define-fun t!13 () Bool (and |runs.0(_) #6| |is.active(_) #7|))
(define-fun t!14 () Bool (not t!13))
(define-fun t!15 () Bool (or t!8 t!14))
(define-fun t!16 () Bool (distinct |%v(_)| |%v(_)|))
(define-fun t!17 () Bool (or t!8 t!16))
(define-fun t!18 () Bool (not t!15))
(define-fun t!19 () Bool (and t!17 t!18))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!22 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!23 () Bool (= t!4 t!10))
(define-fun t!24 () Bool (= |runs.0(_)| |runs.0(_) #6|))
(define-fun t!25 () Bool (not t!23))
(define-fun t!26 () Bool (or t!24 t!25))
(define-fun t!27 () Bool (= |lane.a| t!4))
(define-fun t!28 () Bool (= |runs.0(_)| |runs.0(lane.a)|))
(define-fun t!29 () Bool (not t!27))
(define-fun t!30 () Bool (or t!28 t!29))
(define-fun t!31 () Bool (= |lane.a| t!10))
(define-fun t!32 () Bool (= |runs.0(_) #6| |runs.0(lane.a)|))
(define-fun t!33 () Bool (not t!31))
(define-fun t!34 () Bool (or t!32 t!33))
(define-fun t!35 () Bool (= |is.active(_)| |is.active(_) #7|))
(define-fun t!36 () Bool (or t!25 t!35))
(define-fun t!37 () Bool (= |is.active(_)| |is.active(lane.a)|))
(define-fun t!38 () Bool (or t!29 t!37))
(define-fun t!39 () Bool (= |is.active(_) #7| |is.active(lane.a)|))
(define-fun t!40 () Bool (or t!33 t!39))
(assert t!22)
(assert t!19)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert |runs.0(_) #6|)
(assert t!26)
(assert t!30)
(assert t!34)
(assert t!36)
(assert t!38)
(assert t!40)
(check-sat)
