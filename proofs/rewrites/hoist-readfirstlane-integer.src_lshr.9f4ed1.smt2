; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_lshr refines @src_lshr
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
; digest: sha256 12b64a9d1a91c87529e638d1da7a4d30ff44d5f4073a2f5715ad9f3b59c7a628

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(define-fun t!5 () Bool (bvult |%s| (_ bv32 32)))
(define-fun t!6 () Bool (not t!5))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!9 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(define-fun t!12 () (_ BitVec 32) (bvlshr |%v(first.lane)| |%s|))
(define-fun t!13 () (_ BitVec 32) (bvshl t!12 |%s|))
(define-fun t!14 () Bool (= |%v(first.lane)| t!13))
(define-fun t!15 () Bool (not t!14))
(declare-const |%v.poison(first.lane)| Bool)
(define-fun t!17 () Bool (or t!6 |%v.poison(first.lane)|))
(define-fun t!18 () Bool (or t!15 t!17))
(define-fun t!19 () Bool (distinct t!12 t!12))
(define-fun t!20 () Bool (or t!18 t!19))
(define-fun t!21 () Bool (not t!18))
(define-fun t!22 () Bool (and t!20 t!21))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!25 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!26 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!27 () Bool (not t!26))
(define-fun t!28 () Bool (and t!25 t!27))
(define-fun t!29 () Bool (not t!9))
(define-fun t!30 () Bool (or t!28 t!29))
(define-fun t!31 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!32 () Bool (not t!31))
(define-fun t!33 () Bool (and t!25 t!32))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!36 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!37 () Bool (not t!36))
(define-fun t!38 () Bool (or t!33 t!37))
(define-fun t!39 () Bool (not t!25))
(define-fun t!40 () Bool (or t!25 t!39))
(define-fun t!41 () Bool (= |lane.a| |first.lane|))
(define-fun t!42 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!43 () Bool (not t!41))
(define-fun t!44 () Bool (or t!42 t!43))
(define-fun t!45 () Bool (= |lane.a| |lane.b|))
(define-fun t!46 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!47 () Bool (not t!45))
(define-fun t!48 () Bool (or t!46 t!47))
(define-fun t!49 () Bool (= |lane.b| |first.lane|))
(define-fun t!50 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!51 () Bool (not t!49))
(define-fun t!52 () Bool (or t!50 t!51))
(define-fun t!53 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!54 () Bool (or t!43 t!53))
(define-fun t!55 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!56 () Bool (or t!47 t!55))
(define-fun t!57 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!58 () Bool (or t!51 t!57))
(assert t!9)
(assert t!22)
(assert |runs.0(lane.a)|)
(assert t!30)
(assert t!38)
(assert t!40)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!44)
(assert t!48)
(assert t!52)
(assert t!54)
(assert t!56)
(assert t!58)
(check-sat)
