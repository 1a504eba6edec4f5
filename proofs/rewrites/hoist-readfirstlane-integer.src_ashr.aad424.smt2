; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_ashr refines @src_ashr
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
; digest: sha256 482cc296ff8e4275abd78210327c16f496eb80f5a41ce9e7c7046ebc6058b5b6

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
(define-fun t!10 () (_ BitVec 32) (bvashr |%s| |%v(first.lane)|))
(define-fun t!11 () Bool (bvult |%v(first.lane)| (_ bv32 32)))
(define-fun t!12 () Bool (not t!11))
(declare-const |%v.poison(first.lane)| Bool)
(define-fun t!14 () Bool (or t!12 |%v.poison(first.lane)|))
(define-fun t!15 () Bool (distinct t!10 t!10))
(define-fun t!16 () Bool (or t!14 t!15))
(define-fun t!17 () Bool (not t!14))
(define-fun t!18 () Bool (and t!16 t!17))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!21 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!22 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!23 () Bool (not t!22))
(define-fun t!24 () Bool (and t!21 t!23))
(define-fun t!25 () Bool (not t!7))
(define-fun t!26 () Bool (or t!24 t!25))
(define-fun t!27 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!28 () Bool (not t!27))
(define-fun t!29 () Bool (and t!21 t!28))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!32 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!33 () Bool (not t!32))
(define-fun t!34 () Bool (or t!29 t!33))
(define-fun t!35 () Bool (not t!21))
(define-fun t!36 () Bool (or t!21 t!35))
(define-fun t!37 () Bool (= |lane.a| |first.lane|))
(define-fun t!38 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!39 () Bool (not t!37))
(define-fun t!40 () Bool (or t!38 t!39))
(define-fun t!41 () Bool (= |lane.a| |lane.b|))
(define-fun t!42 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!43 () Bool (not t!41))
(define-fun t!44 () Bool (or t!42 t!43))
(define-fun t!45 () Bool (= |lane.b| |first.lane|))
(define-fun t!46 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!47 () Bool (not t!45))
(define-fun t!48 () Bool (or t!46 t!47))
(define-fun t!49 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!50 () Bool (or t!39 t!49))
(define-fun t!51 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!52 () Bool (or t!43 t!51))
(define-fun t!53 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!54 () Bool (or t!47 t!53))
(assert t!7)
(assert t!18)
(assert |runs.0(lane.a)|)
(assert t!26)
(assert t!34)
(assert t!36)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!40)
(assert t!44)
(assert t!48)
(assert t!50)
(assert t!52)
(assert t!54)
(check-sat)
