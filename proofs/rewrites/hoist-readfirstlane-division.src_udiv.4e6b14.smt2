; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_udiv refines @src_udiv
; command: uniprove verify specs/rewrites/hoist-readfirstlane-division.ll
; source IR: sha256 ef9c5bd3eed0a7f6bacd64edd63918809f616bbfea657a5d5140fad0b5265705
; target IR: sha256 ef9c5bd3eed0a7f6bacd64edd63918809f616bbfea657a5d5140fad0b5265705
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
; input: "../../specs/rewrites/hoist-readfirstlane-division.ll" sha256 ef9c5bd3eed0a7f6bacd64edd63918809f616bbfea657a5d5140fad0b5265705
; digest: sha256 86f1504668092a03c03bbc4e0f66ba8d9ae28ca66bf41c3a0dea08f1d32c79e6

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
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v.poison(first.lane)| Bool)
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!27 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!28 () Bool (not t!27))
(define-fun t!29 () Bool (or t!6 t!28))
(define-fun t!30 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!31 () Bool (not t!30))
(define-fun t!32 () Bool (and t!27 t!31))
(define-fun t!33 () Bool (or t!10 t!32))
(define-fun t!34 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!35 () Bool (not t!34))
(define-fun t!36 () Bool (and t!27 t!35))
(define-fun t!37 () Bool (or t!15 t!36))
(define-fun t!38 () Bool (or t!27 t!28))
(define-fun t!39 () Bool (= |lane.a| |first.lane|))
(define-fun t!40 () Bool (not t!39))
(define-fun t!41 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!42 () Bool (or t!40 t!41))
(define-fun t!43 () Bool (= |lane.b| |first.lane|))
(define-fun t!44 () Bool (= |runs.0(lane.b)| |runs.0(first.lane)|))
(define-fun t!45 () Bool (not t!43))
(define-fun t!46 () Bool (or t!44 t!45))
(define-fun t!47 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!48 () Bool (or t!40 t!47))
(define-fun t!49 () Bool (= |is.active(lane.b)| |is.active(first.lane)|))
(define-fun t!50 () Bool (or t!45 t!49))
(declare-const |%v(first.lane) / %s| (_ BitVec 32))
(define-fun t!52 () Bool (distinct |%v(first.lane) / %s| |%v(first.lane) / %s|))
(define-fun t!53 () Bool (or |%v.poison(first.lane)| t!52))
(define-fun t!54 () Bool (not |%v.poison(first.lane)|))
(define-fun t!55 () Bool (and t!53 t!54))
(assert t!9)
(assert t!55)
(assert t!11)
(assert t!16)
(assert t!29)
(assert |runs.0(lane.a)|)
(assert t!33)
(assert t!37)
(assert t!38)
(assert |runs.0(lane.b)|)
(assert |runs.0(first.lane)|)
(assert t!20)
(assert t!42)
(assert t!46)
(assert t!22)
(assert t!48)
(assert t!50)
(check-sat)
