; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_udiv refines @src_udiv
; command: uniprove verify specs/rewrites/hoist-readlane-division.ll
; source IR: sha256 627e6c106abaf78554fc5743d4a83120a11a8e59b9ff9e192f913d6351dec18c
; target IR: sha256 627e6c106abaf78554fc5743d4a83120a11a8e59b9ff9e192f913d6351dec18c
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
; input: "../../specs/rewrites/hoist-readlane-division.ll" sha256 627e6c106abaf78554fc5743d4a83120a11a8e59b9ff9e192f913d6351dec18c
; digest: sha256 820afb8bce43c63017b7b21369ed23100dc0ae5fb68969b04f59a6c851e093c8

; obligation 1: %r is undefined, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!5 () Bool (= |%s| (_ bv0 32)))
(define-fun t!6 () Bool (not t!5))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!9 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!10 () Bool (not t!9))
(define-fun t!11 () Bool (or t!6 t!10))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!14 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!15 () Bool (not t!14))
(define-fun t!16 () Bool (or t!6 t!15))
(define-fun t!17 () Bool (= |lane.a| |lane.b|))
(define-fun t!18 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!19 () Bool (not t!17))
(define-fun t!20 () Bool (or t!18 t!19))
(define-fun t!21 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!22 () Bool (or t!19 t!21))
(assert t!9)
(assert t!5)
(assert t!11)
(assert t!16)
(assert |runs.0(lane.a)|)
(assert |runs.0(lane.b)|)
(assert t!20)
(assert t!22)
(check-sat)
(reset)

; obligation 2: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |%l| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!6 () Bool (= |%s| (_ bv0 32)))
(define-fun t!7 () Bool (not t!6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!10 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!11 () Bool (not t!10))
(define-fun t!12 () Bool (or t!7 t!11))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!15 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!16 () Bool (not t!15))
(define-fun t!17 () Bool (or t!7 t!16))
(define-fun t!18 () Bool (= |lane.a| |lane.b|))
(define-fun t!19 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!20 () Bool (not t!18))
(define-fun t!21 () Bool (or t!19 t!20))
(define-fun t!22 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!23 () Bool (or t!20 t!22))
(define-fun t!24 () (_ BitVec 6) ((_ extract 5 0) |%l|))
(declare-const |runs.0(_)| Bool)
(declare-const |is.active(_)| Bool)
(define-fun t!27 () Bool (and |runs.0(_)| |is.active(_)|))
(define-fun t!28 () Bool (not t!27))
(declare-const |%v.poison(_)| Bool)
(define-fun t!30 () Bool (or t!28 |%v.poison(_)|))
(define-fun t!31 () Bool (or t!7 t!28))
(define-fun t!32 () Bool (= |lane.a| t!24))
(define-fun t!33 () Bool (not t!32))
(define-fun t!34 () Bool (= |runs.0(lane.a)| |runs.0(_)|))
(define-fun t!35 () Bool (or t!33 t!34))
(define-fun t!36 () Bool (= |lane.b| t!24))
(define-fun t!37 () Bool (= |runs.0(lane.b)| |runs.0(_)|))
(define-fun t!38 () Bool (not t!36))
(define-fun t!39 () Bool (or t!37 t!38))
(define-fun t!40 () Bool (= |is.active(lane.a)| |is.active(_)|))
(define-fun t!41 () Bool (or t!33 t!40))
(define-fun t!42 () Bool (= |is.active(lane.b)| |is.active(_)|))
(define-fun t!43 () Bool (or t!38 t!42))
(declare-const |%v(extract(%l)) / %s| (_ BitVec 32))
(define-fun t!45 () Bool (distinct |%v(extract(%l)) / %s| |%v(extract(%l)) / %s|))
(define-fun t!46 () Bool (or t!30 t!45))
(define-fun t!47 () Bool (not t!30))
(define-fun t!48 () Bool (and t!46 t!47))
(assert t!10)
(assert t!48)
(assert t!12)
(assert t!17)
(assert t!31)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert |runs.0(lane.b)|)
(assert t!21)
(assert t!35)
(assert t!39)
(assert t!23)
(assert t!41)
(assert t!43)
(check-sat)
