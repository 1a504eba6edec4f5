; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_fsub refines @src_fsub
; command: uniprove verify specs/rewrites/hoist-readfirstlane-float.ll
; source IR: sha256 fab35e847f72ace27f0b1a0dd29c402dd089caadf8bfb133881fef9f1a3ac7a6
; target IR: sha256 fab35e847f72ace27f0b1a0dd29c402dd089caadf8bfb133881fef9f1a3ac7a6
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
; input: "../../specs/rewrites/hoist-readfirstlane-float.ll" sha256 fab35e847f72ace27f0b1a0dd29c402dd089caadf8bfb133881fef9f1a3ac7a6
; digest: sha256 34bdbca86ed59d33cc0e697b2d1b649e525ca62988a5e597fdd9d89e7ec920dd

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(declare-const |%v.poison(first.lane)| Bool)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!9 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!12 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!13 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!14 () Bool (not t!13))
(define-fun t!15 () Bool (and t!12 t!14))
(define-fun t!16 () Bool (not t!9))
(define-fun t!17 () Bool (or t!15 t!16))
(define-fun t!18 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!19 () Bool (not t!18))
(define-fun t!20 () Bool (and t!12 t!19))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!23 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!24 () Bool (not t!23))
(define-fun t!25 () Bool (or t!20 t!24))
(define-fun t!26 () Bool (not t!12))
(define-fun t!27 () Bool (or t!12 t!26))
(define-fun t!28 () Bool (= |first.lane| |lane.a|))
(define-fun t!29 () Bool (not t!28))
(define-fun t!30 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!31 () Bool (or t!29 t!30))
(define-fun t!32 () Bool (= |lane.a| |lane.b|))
(define-fun t!33 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!34 () Bool (not t!32))
(define-fun t!35 () Bool (or t!33 t!34))
(define-fun t!36 () Bool (= |first.lane| |lane.b|))
(define-fun t!37 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!38 () Bool (not t!36))
(define-fun t!39 () Bool (or t!37 t!38))
(define-fun t!40 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!41 () Bool (or t!29 t!40))
(define-fun t!42 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!43 () Bool (or t!34 t!42))
(define-fun t!44 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!45 () Bool (or t!38 t!44))
(define-fun t!47 () (_ BitVec 32) (bvxor |%v(first.lane)| (_ bv2147483648 32)))
(define-fun t!48 () Bool (bvult t!47 |%s|))
(define-fun t!49 () (_ BitVec 32) (ite t!48 t!47 |%s|))
(define-fun t!50 () (_ BitVec 32) (ite t!48 |%s| t!47))
(declare-const |fadd float float float(_, _)| (_ BitVec 32))
(define-fun t!52 () Bool (distinct |fadd float float float(_, _)| |fadd float float float(_, _)|))
(define-fun t!53 () Bool (or |%v.poison(first.lane)| t!52))
(define-fun t!54 () Bool (not |%v.poison(first.lane)|))
(define-fun t!55 () Bool (and t!53 t!54))
(assert t!9)
(assert t!55)
(assert |runs.0(lane.a)|)
(assert t!17)
(assert t!25)
(assert t!27)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!31)
(assert t!35)
(assert t!39)
(assert t!41)
(assert t!43)
(assert t!45)
(check-sat)
