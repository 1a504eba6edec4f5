; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_bitcast refines @src_bitcast
; command: uniprove verify specs/rewrites/hoist-readlane-integer-casts.ll
; source IR: sha256 b192288cbd3a7fa9609f5acad9a77d3ff9ec3851f3631114caf3b1ac41f0a8f9
; target IR: sha256 b192288cbd3a7fa9609f5acad9a77d3ff9ec3851f3631114caf3b1ac41f0a8f9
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
; premise: reading an inactive lane gives poison, as does a divergent operand that must be uniform, and a member of a mask that never entered has exited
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
; input: "../../specs/rewrites/hoist-readlane-integer-casts.ll" sha256 b192288cbd3a7fa9609f5acad9a77d3ff9ec3851f3631114caf3b1ac41f0a8f9
; digest: sha256 53f3b86d9dedd812ef293be59d5d7c385917ada56fca1e7e99de0a4676524392

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%l| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!3 () (_ BitVec 6) ((_ extract 5 0) |%l|))
(declare-const |runs.0(_)| Bool)
(declare-const |is.active(_)| Bool)
(define-fun t!6 () Bool (and |runs.0(_)| |is.active(_)|))
(define-fun t!7 () Bool (not t!6))
(declare-const |%v[0](_)| (_ BitVec 16))
(declare-const |%v[1](_)| (_ BitVec 16))
(define-fun t!10 () (_ BitVec 32) (concat |%v[1](_)| |%v[0](_)|))
(declare-const |%v[1].poison(_)| Bool)
(declare-const |%v[0].poison(_)| Bool)
(define-fun t!13 () Bool (or |%v[1].poison(_)| |%v[0].poison(_)|))
(define-fun t!14 () Bool (or t!7 t!13))
(define-fun t!15 () Bool (or t!7 |%v[0].poison(_)|))
(define-fun t!16 () Bool (or t!7 |%v[1].poison(_)|))
(define-fun t!17 () Bool (or t!15 t!16))
(define-fun t!18 () Bool (distinct t!10 t!10))
(define-fun t!19 () Bool (or t!17 t!18))
(define-fun t!20 () Bool (not t!14))
(define-fun t!21 () Bool (and t!19 t!20))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!24 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!25 () Bool (= |lane.a| t!3))
(define-fun t!26 () Bool (= |runs.0(_)| |runs.0(lane.a)|))
(define-fun t!27 () Bool (not t!25))
(define-fun t!28 () Bool (or t!26 t!27))
(define-fun t!29 () Bool (= |is.active(_)| |is.active(lane.a)|))
(define-fun t!30 () Bool (or t!27 t!29))
(assert t!24)
(assert t!21)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!28)
(assert t!30)
(check-sat)
