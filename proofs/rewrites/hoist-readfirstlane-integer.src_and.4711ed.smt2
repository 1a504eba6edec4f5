; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_and refines @src_and
; command: uniprove verify specs/rewrites/hoist-readfirstlane-integer.ll
; source IR: sha256 0292dc25dbdac48d0877e8a5f08adb32b4a6fa2e84bb28e73bb86ebb527331b2
; target IR: sha256 0292dc25dbdac48d0877e8a5f08adb32b4a6fa2e84bb28e73bb86ebb527331b2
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
; input: "../../specs/rewrites/hoist-readfirstlane-integer.ll" sha256 0292dc25dbdac48d0877e8a5f08adb32b4a6fa2e84bb28e73bb86ebb527331b2
; digest: sha256 37feb06709a68fe84be3f0200527fcf2a085ecc47d7d38ace88bb4f6dbe7e103

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(define-fun t!9 () (_ BitVec 32) (bvand |%s| |%v(first.lane)|))
(declare-const |%v.poison(first.lane)| Bool)
(define-fun t!11 () Bool (distinct t!9 t!9))
(define-fun t!12 () Bool (or |%v.poison(first.lane)| t!11))
(define-fun t!13 () Bool (not |%v.poison(first.lane)|))
(define-fun t!14 () Bool (and t!12 t!13))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!17 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!18 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!19 () Bool (not t!18))
(define-fun t!20 () Bool (and t!17 t!19))
(define-fun t!21 () Bool (not t!6))
(define-fun t!22 () Bool (or t!20 t!21))
(define-fun t!23 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!24 () Bool (not t!23))
(define-fun t!25 () Bool (and t!17 t!24))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!28 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!29 () Bool (not t!28))
(define-fun t!30 () Bool (or t!25 t!29))
(define-fun t!31 () Bool (not t!17))
(define-fun t!32 () Bool (or t!17 t!31))
(define-fun t!33 () Bool (= |lane.a| |first.lane|))
(define-fun t!34 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!35 () Bool (not t!33))
(define-fun t!36 () Bool (or t!34 t!35))
(define-fun t!37 () Bool (= |lane.a| |lane.b|))
(define-fun t!38 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!39 () Bool (not t!37))
(define-fun t!40 () Bool (or t!38 t!39))
(define-fun t!41 () Bool (= |lane.b| |first.lane|))
(define-fun t!42 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!43 () Bool (not t!41))
(define-fun t!44 () Bool (or t!42 t!43))
(define-fun t!45 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!46 () Bool (or t!35 t!45))
(define-fun t!47 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!48 () Bool (or t!39 t!47))
(define-fun t!49 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!50 () Bool (or t!43 t!49))
(assert t!6)
(assert t!14)
(assert |runs.0(lane.a)|)
(assert t!22)
(assert t!30)
(assert t!32)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!36)
(assert t!40)
(assert t!44)
(assert t!46)
(assert t!48)
(assert t!50)
(check-sat)
