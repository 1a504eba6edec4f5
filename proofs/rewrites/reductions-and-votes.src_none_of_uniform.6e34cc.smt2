; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_none_of_uniform refines @src_none_of_uniform
; command: uniprove verify specs/rewrites/reductions-and-votes.ll
; source IR: sha256 e82d3c3e5975e368e35703f3ee8a72b425d5ac81db6d3fe08d511b75c68bda35
; target IR: sha256 e82d3c3e5975e368e35703f3ee8a72b425d5ac81db6d3fe08d511b75c68bda35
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
; input: "../../specs/rewrites/reductions-and-votes.ll" sha256 e82d3c3e5975e368e35703f3ee8a72b425d5ac81db6d3fe08d511b75c68bda35
; digest: sha256 696407284bcda335d55ee1722ff7a093fbdf6b20fc5b3f12221d306684856daa

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%c| Bool)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |lane.b| (_ BitVec 6))
(declare-const |%ballot| (_ BitVec 64))
(define-fun t!6 () Bool (= |%ballot| (_ bv0 64)))
(define-fun t!7 () Bool (not |%c|))
(define-fun t!8 () Bool (distinct (ite t!6 #b1 #b0) (ite t!7 #b1 #b0)))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!11 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |runs.0(first.lane)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!15 () Bool (and |runs.0(first.lane)| |is.active(first.lane)|))
(define-fun t!16 () Bool (and |%c| t!15))
(define-fun t!17 () Bool (not t!6))
(define-fun t!18 () Bool (= t!16 t!17))
(define-fun t!19 () (_ BitVec 64) ((_ zero_extend 58) |lane.a|))
(define-fun t!20 () (_ BitVec 64) (bvlshr |%ballot| t!19))
(define-fun t!21 () Bool (= ((_ extract 0 0) t!20) #b1))
(define-fun t!22 () Bool (and |%c| t!11))
(define-fun t!23 () Bool (= t!21 t!22))
(define-fun t!24 () (_ BitVec 64) ((_ zero_extend 58) |lane.b|))
(define-fun t!25 () (_ BitVec 64) (bvlshr |%ballot| t!24))
(define-fun t!26 () Bool (= ((_ extract 0 0) t!25) #b1))
(declare-const |runs.0(lane.b)| Bool)
(declare-const |is.active(lane.b)| Bool)
(define-fun t!29 () Bool (and |runs.0(lane.b)| |is.active(lane.b)|))
(define-fun t!30 () Bool (and |%c| t!29))
(define-fun t!31 () Bool (= t!26 t!30))
(define-fun t!32 () (_ BitVec 64) ((_ zero_extend 58) |first.lane|))
(define-fun t!33 () (_ BitVec 64) (bvlshr |%ballot| t!32))
(define-fun t!34 () Bool (= ((_ extract 0 0) t!33) #b1))
(define-fun t!35 () Bool (= t!16 t!34))
(define-fun t!36 () Bool (not t!22))
(define-fun t!37 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!38 () Bool (not t!37))
(define-fun t!39 () Bool (and t!16 t!38))
(define-fun t!40 () Bool (or t!36 t!39))
(define-fun t!41 () Bool (not t!30))
(define-fun t!42 () Bool (bvult |lane.b| |first.lane|))
(define-fun t!43 () Bool (not t!42))
(define-fun t!44 () Bool (and t!16 t!43))
(define-fun t!45 () Bool (or t!41 t!44))
(define-fun t!46 () Bool (not t!16))
(define-fun t!47 () Bool (or t!16 t!46))
(define-fun t!48 () Bool (= |lane.a| |first.lane|))
(define-fun t!49 () Bool (= |runs.0(lane.a)| |runs.0(first.lane)|))
(define-fun t!50 () Bool (not t!48))
(define-fun t!51 () Bool (or t!49 t!50))
(define-fun t!52 () Bool (= |lane.a| |lane.b|))
(define-fun t!53 () Bool (= |runs.0(lane.a)| |runs.0(lane.b)|))
(define-fun t!54 () Bool (not t!52))
(define-fun t!55 () Bool (or t!53 t!54))
(define-fun t!56 () Bool (= |lane.b| |first.lane|))
(define-fun t!57 () Bool (= |runs.0(first.lane)| |runs.0(lane.b)|))
(define-fun t!58 () Bool (not t!56))
(define-fun t!59 () Bool (or t!57 t!58))
(define-fun t!60 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!61 () Bool (or t!50 t!60))
(define-fun t!62 () Bool (= |is.active(lane.a)| |is.active(lane.b)|))
(define-fun t!63 () Bool (or t!54 t!62))
(define-fun t!64 () Bool (= |is.active(first.lane)| |is.active(lane.b)|))
(define-fun t!65 () Bool (or t!58 t!64))
(assert t!11)
(assert t!8)
(assert |runs.0(lane.a)|)
(assert t!18)
(assert t!23)
(assert t!31)
(assert t!35)
(assert t!40)
(assert t!45)
(assert t!47)
(assert |runs.0(first.lane)|)
(assert |runs.0(lane.b)|)
(assert t!51)
(assert t!55)
(assert t!59)
(assert t!61)
(assert t!63)
(assert t!65)
(check-sat)
