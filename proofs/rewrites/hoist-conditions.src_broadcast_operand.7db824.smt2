; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_broadcast_operand refines @src_broadcast_operand
; command: uniprove verify specs/rewrites/hoist-conditions.ll
; source IR: sha256 837e8dccea9dfdd2ebf5d1b8a2a80b8baa66aa6e46fa919bfc5d56b1741e6985
; target IR: sha256 837e8dccea9dfdd2ebf5d1b8a2a80b8baa66aa6e46fa919bfc5d56b1741e6985
; assumption: target gfx90a (target-cpu)
; assumption: wave 64 (gfx90a)
; assumption: any block shape
; assumption: the last block of each dimension may be partial (nothing promises otherwise)
; assumption: thread ids may be spread over lanes in any way
; assumption: any set of lanes may enter
; premise: lanes rejoin after a branch and at a loop's exit
; premise: a float operation gives equal bits for equal operands
; premise: there are no data races
; premise: arguments and memory hold no undef from outside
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
; input: "../../specs/rewrites/hoist-conditions.ll" sha256 837e8dccea9dfdd2ebf5d1b8a2a80b8baa66aa6e46fa919bfc5d56b1741e6985
; digest: sha256 f7ecea7703d24b34727ffa0b2495de1f94e0d8a34f472c4c9e6f1825d55b8501

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%w(first.lane)| (_ BitVec 32))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!7 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!10 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!11 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!12 () Bool (not t!11))
(define-fun t!13 () Bool (and t!10 t!12))
(define-fun t!14 () Bool (not t!7))
(define-fun t!15 () Bool (or t!13 t!14))
(define-fun t!16 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!17 () Bool (not t!16))
(define-fun t!18 () Bool (and t!10 t!17))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!21 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!22 () Bool (not t!21))
(define-fun t!23 () Bool (or t!18 t!22))
(define-fun t!24 () Bool (not t!10))
(define-fun t!25 () Bool (or t!10 t!24))
(define-fun t!26 () Bool (= |lane.a| |first.lane|))
(define-fun t!27 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!28 () Bool (not t!26))
(define-fun t!29 () Bool (or t!27 t!28))
(define-fun t!30 () Bool (= |lane.a| |lane.b|))
(define-fun t!31 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!32 () Bool (not t!30))
(define-fun t!33 () Bool (or t!31 t!32))
(define-fun t!34 () Bool (= |lane.b| |first.lane|))
(define-fun t!35 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!36 () Bool (not t!34))
(define-fun t!37 () Bool (or t!35 t!36))
(define-fun t!38 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!39 () Bool (or t!28 t!38))
(define-fun t!40 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!41 () Bool (or t!32 t!40))
(define-fun t!42 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!43 () Bool (or t!36 t!42))
(declare-const |%v(first.lane)| (_ BitVec 32))
(define-fun t!45 () (_ BitVec 32) (bvadd |%w(first.lane)| |%v(first.lane)|))
(define-fun t!46 () Bool (distinct t!45 t!45))
(assert t!7)
(assert t!46)
(assert |runs.0(lane.a)|)
(assert t!15)
(assert t!23)
(assert t!25)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!29)
(assert t!33)
(assert t!37)
(assert t!39)
(assert t!41)
(assert t!43)
(check-sat)
