; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_add refines @src_add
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
; digest: sha256 e4e5a82d2b486457d6dffb153d5c362e45fd028d0c14ae846ce3190a9e845f95

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!4 () Bool (= ((_ extract 31 31) |%s|) #b1))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!7 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(define-fun t!10 () (_ BitVec 32) (bvadd |%s| |%v(first.lane)|))
(define-fun t!11 () Bool (= ((_ extract 31 31) t!10) #b1))
(define-fun t!12 () Bool (xor t!4 t!11))
(define-fun t!13 () Bool (= ((_ extract 31 31) |%v(first.lane)|) #b1))
(define-fun t!14 () Bool (xor t!11 t!13))
(define-fun t!15 () Bool (and t!12 t!14))
(declare-const |%v.poison(first.lane)| Bool)
(define-fun t!17 () Bool (or t!15 |%v.poison(first.lane)|))
(define-fun t!18 () Bool (distinct t!10 t!10))
(define-fun t!19 () Bool (or t!17 t!18))
(define-fun t!20 () Bool (not t!17))
(define-fun t!21 () Bool (and t!19 t!20))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!24 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!25 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!26 () Bool (not t!25))
(define-fun t!27 () Bool (and t!24 t!26))
(define-fun t!28 () Bool (not t!7))
(define-fun t!29 () Bool (or t!27 t!28))
(define-fun t!30 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!31 () Bool (not t!30))
(define-fun t!32 () Bool (and t!24 t!31))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!35 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!36 () Bool (not t!35))
(define-fun t!37 () Bool (or t!32 t!36))
(define-fun t!38 () Bool (not t!24))
(define-fun t!39 () Bool (or t!24 t!38))
(define-fun t!40 () Bool (= |lane.a| |first.lane|))
(define-fun t!41 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!42 () Bool (not t!40))
(define-fun t!43 () Bool (or t!41 t!42))
(define-fun t!44 () Bool (= |lane.a| |lane.b|))
(define-fun t!45 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!46 () Bool (not t!44))
(define-fun t!47 () Bool (or t!45 t!46))
(define-fun t!48 () Bool (= |lane.b| |first.lane|))
(define-fun t!49 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!50 () Bool (not t!48))
(define-fun t!51 () Bool (or t!49 t!50))
(define-fun t!52 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!53 () Bool (or t!42 t!52))
(define-fun t!54 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!55 () Bool (or t!46 t!54))
(define-fun t!56 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!57 () Bool (or t!50 t!56))
(assert t!7)
(assert t!21)
(assert |runs.0(lane.a)|)
(assert t!29)
(assert t!37)
(assert t!39)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!43)
(assert t!47)
(assert t!51)
(assert t!53)
(assert t!55)
(assert t!57)
(check-sat)
