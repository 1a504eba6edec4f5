; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_freeze_goes_up refines @src_freeze_goes_up
; command: uniprove verify specs/rewrites/hoist-conditions.ll
; source IR: sha256 837e8dccea9dfdd2ebf5d1b8a2a80b8baa66aa6e46fa919bfc5d56b1741e6985
; target IR: sha256 837e8dccea9dfdd2ebf5d1b8a2a80b8baa66aa6e46fa919bfc5d56b1741e6985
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
; input: "../../specs/rewrites/hoist-conditions.ll" sha256 837e8dccea9dfdd2ebf5d1b8a2a80b8baa66aa6e46fa919bfc5d56b1741e6985
; digest: sha256 d67f1694a98cd006a058ffe82bc0771e79a243c8415c4bde9dac2356f1542e67

; obligation 1: the target does not refine the source, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(declare-const |first.lane| (_ BitVec 6))
(declare-const |%v(first.lane)| (_ BitVec 32))
(declare-const |%v.poison(first.lane)| Bool)
(declare-const |choice(first.lane)| (_ BitVec 32))
(define-fun t!6 () (_ BitVec 32) (ite |%v.poison(first.lane)| |choice(first.lane)| |%v(first.lane)|))
(declare-const |is.active(lane.a)| Bool)
(declare-const |is.active(first.lane)| Bool)
(define-fun t!9 () Bool (not |is.active(lane.a)|))
(define-fun t!10 () Bool (bvult |lane.a| |first.lane|))
(define-fun t!11 () Bool (not t!10))
(define-fun t!12 () Bool (and |is.active(first.lane)| t!11))
(define-fun t!13 () Bool (or t!9 t!12))
(define-fun t!14 () Bool (not |is.active(first.lane)|))
(define-fun t!15 () Bool (or |is.active(first.lane)| t!14))
(define-fun t!16 () Bool (= |lane.a| |first.lane|))
(define-fun t!17 () Bool (not t!16))
(define-fun t!18 () Bool (= |is.active(lane.a)| |is.active(first.lane)|))
(define-fun t!19 () Bool (or t!17 t!18))
(define-fun t!20 () (_ BitVec 32) (ite |%v.poison(first.lane)| t!6 |%v(first.lane)|))
(define-fun t!21 () Bool (distinct t!20 t!6))
(define-fun t!22 () Bool (and |is.active(lane.a)| t!21))
(assert t!22)
(assert t!13)
(assert t!15)
(assert t!19)
(check-sat)
