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
; digest: sha256 7c38d1d63b79b56ed928052cd73676f1a1467cf13662b8e401e735a4704101c7

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!7 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(define-fun t!10 () (_ BitVec 32) (bvxor |%v(first.lane)| (_ bv2147483648 32)))
(define-fun t!11 () Bool (bvult t!10 |%s|))
(define-fun t!12 () (_ BitVec 32) (ite t!11 |%s| t!10))
(define-fun t!13 () (_ BitVec 32) (ite t!11 t!10 |%s|))
(declare-const |fadd float float float(_, _)| (_ BitVec 32))
(declare-const |%v.poison(first.lane)| Bool)
(define-fun t!16 () Bool (distinct |fadd float float float(_, _)| |fadd float float float(_, _)|))
(define-fun t!17 () Bool (or |%v.poison(first.lane)| t!16))
(define-fun t!18 () Bool (not |%v.poison(first.lane)|))
(define-fun t!19 () Bool (and t!17 t!18))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!22 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!23 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!24 () Bool (not t!23))
(define-fun t!25 () Bool (and t!22 t!24))
(define-fun t!26 () Bool (not t!7))
(define-fun t!27 () Bool (or t!25 t!26))
(define-fun t!28 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!29 () Bool (not t!28))
(define-fun t!30 () Bool (and t!22 t!29))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!33 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!34 () Bool (not t!33))
(define-fun t!35 () Bool (or t!30 t!34))
(define-fun t!36 () Bool (not t!22))
(define-fun t!37 () Bool (or t!22 t!36))
(define-fun t!38 () Bool (= |lane.a| |first.lane|))
(define-fun t!39 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!40 () Bool (not t!38))
(define-fun t!41 () Bool (or t!39 t!40))
(define-fun t!42 () Bool (= |lane.a| |lane.b|))
(define-fun t!43 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!44 () Bool (not t!42))
(define-fun t!45 () Bool (or t!43 t!44))
(define-fun t!46 () Bool (= |lane.b| |first.lane|))
(define-fun t!47 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!48 () Bool (not t!46))
(define-fun t!49 () Bool (or t!47 t!48))
(define-fun t!50 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!51 () Bool (or t!40 t!50))
(define-fun t!52 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!53 () Bool (or t!44 t!52))
(define-fun t!54 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!55 () Bool (or t!48 t!54))
(assert t!7)
(assert t!19)
(assert |runs.0(lane.a)|)
(assert t!27)
(assert t!35)
(assert t!37)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!41)
(assert t!45)
(assert t!49)
(assert t!51)
(assert t!53)
(assert t!55)
(check-sat)
