; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_mul refines @src_mul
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
; digest: sha256 5f43015df26a04413eb2c2cb3174cd84fb102eec83d6212fcaa86ec98ee76b94

; obligation 1: lemma: a product keeps the trailing zeros of its factors (32 bits)
(set-logic QF_BV)
(declare-const |%a| (_ BitVec 32))
(declare-const |%b| (_ BitVec 32))
(define-fun t!3 () (_ BitVec 32) (bvmul |%a| |%b|))
(define-fun t!5 () (_ BitVec 32) (bvxor |%a| (_ bv4294967295 32)))
(define-fun t!7 () (_ BitVec 32) (bvsub |%a| (_ bv1 32)))
(define-fun t!8 () (_ BitVec 32) (bvand t!5 t!7))
(define-fun t!9 () (_ BitVec 32) (bvxor |%b| (_ bv4294967295 32)))
(define-fun t!10 () (_ BitVec 32) (bvsub |%b| (_ bv1 32)))
(define-fun t!11 () (_ BitVec 32) (bvand t!9 t!10))
(define-fun t!12 () (_ BitVec 32) (bvor t!8 t!11))
(define-fun t!13 () (_ BitVec 32) (bvand t!3 t!12))
(define-fun t!15 () Bool (= t!13 (_ bv0 32)))
(define-fun t!16 () Bool (not t!15))
(assert t!16)
(check-sat)
(reset)

; obligation 2: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!10 () (_ BitVec 32) (bvxor |%s| (_ bv4294967295 32)))
(define-fun t!11 () (_ BitVec 32) (bvsub |%s| (_ bv1 32)))
(define-fun t!12 () (_ BitVec 32) (bvand t!10 t!11))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(declare-const |%s * %v(first.lane)| (_ BitVec 32))
(declare-const |%v.poison(first.lane)| Bool)
(define-fun t!17 () Bool (distinct |%s * %v(first.lane)| |%s * %v(first.lane)|))
(define-fun t!18 () Bool (or |%v.poison(first.lane)| t!17))
(define-fun t!19 () Bool (not |%v.poison(first.lane)|))
(define-fun t!20 () Bool (and t!18 t!19))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!23 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!24 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!25 () Bool (not t!24))
(define-fun t!26 () Bool (and t!23 t!25))
(define-fun t!27 () Bool (not t!6))
(define-fun t!28 () Bool (or t!26 t!27))
(define-fun t!29 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!30 () Bool (not t!29))
(define-fun t!31 () Bool (and t!23 t!30))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!34 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!35 () Bool (not t!34))
(define-fun t!36 () Bool (or t!31 t!35))
(define-fun t!37 () Bool (not t!23))
(define-fun t!38 () Bool (or t!23 t!37))
(define-fun t!39 () Bool (= |lane.a| |first.lane|))
(define-fun t!40 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!41 () Bool (not t!39))
(define-fun t!42 () Bool (or t!40 t!41))
(define-fun t!43 () Bool (= |lane.a| |lane.b|))
(define-fun t!44 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!45 () Bool (not t!43))
(define-fun t!46 () Bool (or t!44 t!45))
(define-fun t!47 () Bool (= |lane.b| |first.lane|))
(define-fun t!48 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!49 () Bool (not t!47))
(define-fun t!50 () Bool (or t!48 t!49))
(define-fun t!51 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!52 () Bool (or t!41 t!51))
(define-fun t!53 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!54 () Bool (or t!45 t!53))
(define-fun t!55 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!56 () Bool (or t!49 t!55))
(define-fun t!57 () (_ BitVec 32) (bvxor |%v(first.lane)| (_ bv4294967295 32)))
(define-fun t!58 () (_ BitVec 32) (bvsub |%v(first.lane)| (_ bv1 32)))
(define-fun t!59 () (_ BitVec 32) (bvand t!57 t!58))
(define-fun t!60 () (_ BitVec 32) (bvor t!12 t!59))
(define-fun t!61 () (_ BitVec 32) (bvand |%s * %v(first.lane)| t!60))
(define-fun t!62 () Bool (= t!61 (_ bv0 32)))
(assert t!6)
(assert t!20)
(assert |runs.0(lane.a)|)
(assert t!28)
(assert t!36)
(assert t!38)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!42)
(assert t!46)
(assert t!50)
(assert t!52)
(assert t!54)
(assert t!56)
(assert t!62)
(check-sat)
