; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_both_operands refines @src_both_operands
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
; digest: sha256 cb87c1bea114a39fc689dc9e4857710a62a141ce5062443467075670d3225012

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!5 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%w(first.lane)| (_ BitVec 32))
(declare-const |%v(first.lane)| (_ BitVec 32))
(define-fun t!9 () (_ BitVec 32) (bvadd |%w(first.lane)| |%v(first.lane)|))
(define-fun t!10 () Bool (distinct t!9 t!9))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!13 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!14 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!15 () Bool (not t!14))
(define-fun t!16 () Bool (and t!13 t!15))
(define-fun t!17 () Bool (not t!5))
(define-fun t!18 () Bool (or t!16 t!17))
(define-fun t!19 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!20 () Bool (not t!19))
(define-fun t!21 () Bool (and t!13 t!20))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!24 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!25 () Bool (not t!24))
(define-fun t!26 () Bool (or t!21 t!25))
(define-fun t!27 () Bool (not t!13))
(define-fun t!28 () Bool (or t!13 t!27))
(define-fun t!29 () Bool (= |lane.a| |first.lane|))
(define-fun t!30 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!31 () Bool (not t!29))
(define-fun t!32 () Bool (or t!30 t!31))
(define-fun t!33 () Bool (= |lane.a| |lane.b|))
(define-fun t!34 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!35 () Bool (not t!33))
(define-fun t!36 () Bool (or t!34 t!35))
(define-fun t!37 () Bool (= |lane.b| |first.lane|))
(define-fun t!38 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!39 () Bool (not t!37))
(define-fun t!40 () Bool (or t!38 t!39))
(define-fun t!41 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!42 () Bool (or t!31 t!41))
(define-fun t!43 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!44 () Bool (or t!35 t!43))
(define-fun t!45 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!46 () Bool (or t!39 t!45))
(assert t!5)
(assert t!10)
(assert |runs.0(lane.a)|)
(assert t!18)
(assert t!26)
(assert t!28)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!32)
(assert t!36)
(assert t!40)
(assert t!42)
(assert t!44)
(assert t!46)
(check-sat)
