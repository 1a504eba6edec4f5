; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_inttoptr refines @src_inttoptr
; command: uniprove verify specs/rewrites/hoist-readfirstlane-integer-casts.ll
; source IR: sha256 e807d49dab38b62fb98819fc0017f0c192960fe625804b28123c0440aa46f936
; target IR: sha256 e807d49dab38b62fb98819fc0017f0c192960fe625804b28123c0440aa46f936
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
; input: "../../specs/rewrites/hoist-readfirstlane-integer-casts.ll" sha256 e807d49dab38b62fb98819fc0017f0c192960fe625804b28123c0440aa46f936
; digest: sha256 8963144531bc2d739428412689ca6bd0a52cd30708512bb24c9b084b8d60ba6e

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 64))
(declare-const |%v.poison(first.lane)| Bool)
(define-fun t!6 () Bool (distinct |%v(first.lane)| |%v(first.lane)|))
(define-fun t!7 () Bool (or |%v.poison(first.lane)| t!6))
(define-fun t!8 () Bool (not |%v.poison(first.lane)|))
(define-fun t!9 () Bool (and t!7 t!8))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!12 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!15 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!16 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!17 () Bool (not t!16))
(define-fun t!18 () Bool (and t!15 t!17))
(define-fun t!19 () Bool (not t!12))
(define-fun t!20 () Bool (or t!18 t!19))
(define-fun t!21 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!22 () Bool (not t!21))
(define-fun t!23 () Bool (and t!15 t!22))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!26 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!27 () Bool (not t!26))
(define-fun t!28 () Bool (or t!23 t!27))
(define-fun t!29 () Bool (not t!15))
(define-fun t!30 () Bool (or t!15 t!29))
(define-fun t!31 () Bool (= |lane.a| |first.lane|))
(define-fun t!32 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!33 () Bool (not t!31))
(define-fun t!34 () Bool (or t!32 t!33))
(define-fun t!35 () Bool (= |lane.a| |lane.b|))
(define-fun t!36 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!37 () Bool (not t!35))
(define-fun t!38 () Bool (or t!36 t!37))
(define-fun t!39 () Bool (= |lane.b| |first.lane|))
(define-fun t!40 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!41 () Bool (not t!39))
(define-fun t!42 () Bool (or t!40 t!41))
(define-fun t!43 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!44 () Bool (or t!33 t!43))
(define-fun t!45 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!46 () Bool (or t!37 t!45))
(define-fun t!47 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!48 () Bool (or t!41 t!47))
(assert t!12)
(assert t!9)
(assert |runs.0(lane.a)|)
(assert t!20)
(assert t!28)
(assert t!30)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!34)
(assert t!38)
(assert t!42)
(assert t!44)
(assert t!46)
(assert t!48)
(check-sat)
