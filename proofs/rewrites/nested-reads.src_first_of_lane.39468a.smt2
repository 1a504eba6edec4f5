; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_first_of_lane refines @src_first_of_lane
; assumption: wave 32 or 64 (no GPU is named)
; assumption: any block shape
; assumption: the last block of each dimension may be partial (nothing promises otherwise)
; assumption: thread ids may be spread over lanes in any way
; assumption: any set of lanes may enter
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
; input: "../../specs/rewrites/nested-reads.ll" sha256 bdf4c7fec46a8fe9bb23f40c2df1545f5fd07b1fa76f1bcab8f63e6c74cdd704
; digest: sha256 614a36163505fb102d8ca18b4de7c830550510cd30e1265db08ca31bf6157a9c

; obligation 1: %r does not refine %r, for wave32, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%l| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 5))
(define-fun t!3 () (_ BitVec 5) ((_ extract 4 0) |%l|))
(declare-const |runs.0(_)| Bool)
(declare-const |is.active(_)| Bool)
(define-fun t!6 () Bool (and |runs.0(_)| |is.active(_)|))
(define-fun t!7 () Bool (not t!6))
(declare-const |%v(_)| (_ BitVec 32))
(define-fun t!9 () Bool (distinct |%v(_)| |%v(_)|))
(define-fun t!10 () Bool (or t!7 t!9))
(define-fun t!11 () Bool (and t!6 t!10))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!14 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!15 () Bool (= |lane.a| t!3))
(define-fun t!16 () Bool (= |runs.0(_)| |runs.0(lane.a)|))
(define-fun t!17 () Bool (not t!15))
(define-fun t!18 () Bool (or t!16 t!17))
(define-fun t!19 () Bool (= |is.active(_)| |is.active(lane.a)|))
(define-fun t!20 () Bool (or t!17 t!19))
(assert t!14)
(assert t!11)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!18)
(assert t!20)
(check-sat)
(reset)

; obligation 2: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%l| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!3 () (_ BitVec 6) ((_ extract 5 0) |%l|))
(declare-const |runs.0(_)| Bool)
(declare-const |is.active(_)| Bool)
(define-fun t!6 () Bool (and |runs.0(_)| |is.active(_)|))
(define-fun t!7 () Bool (not t!6))
(declare-const |%v(_)| (_ BitVec 32))
(define-fun t!9 () Bool (distinct |%v(_)| |%v(_)|))
(define-fun t!10 () Bool (or t!7 t!9))
(define-fun t!11 () Bool (and t!6 t!10))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!14 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!15 () Bool (= |lane.a| t!3))
(define-fun t!16 () Bool (= |runs.0(_)| |runs.0(lane.a)|))
(define-fun t!17 () Bool (not t!15))
(define-fun t!18 () Bool (or t!16 t!17))
(define-fun t!19 () Bool (= |is.active(_)| |is.active(lane.a)|))
(define-fun t!20 () Bool (or t!17 t!19))
(assert t!14)
(assert t!11)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!18)
(assert t!20)
(check-sat)
