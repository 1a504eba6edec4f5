; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_inttoptr refines @src_inttoptr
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
; digest: sha256 80ad1c6648f9c521f4187fb1658ab33958d4a1bdc392c7ac4ed67843968998d2

; obligation 1: the target does not refine the source, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%l| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!3 () (_ BitVec 6) ((_ extract 5 0) |%l|))
(declare-const |is.active(_)| Bool)
(declare-const |%v(_)| (_ BitVec 64))
(declare-const |%v.poison(_)| Bool)
(declare-const |inactive.bits(_)| (_ BitVec 64))
(declare-const |inactive.poison(_)| Bool)
(define-fun t!9 () (_ BitVec 64) (ite |is.active(_)| |%v(_)| |inactive.bits(_)|))
(define-fun t!10 () Bool (ite |is.active(_)| |%v.poison(_)| |inactive.poison(_)|))
(define-fun t!11 () Bool (distinct t!9 t!9))
(define-fun t!12 () Bool (or t!10 t!11))
(define-fun t!13 () Bool (not t!10))
(define-fun t!14 () Bool (and t!12 t!13))
(declare-const |is.active(lane.a)| Bool)
(define-fun t!16 () Bool (and t!14 |is.active(lane.a)|))
(define-fun t!17 () Bool (= |lane.a| t!3))
(define-fun t!18 () Bool (= |is.active(_)| |is.active(lane.a)|))
(define-fun t!19 () Bool (not t!17))
(define-fun t!20 () Bool (or t!18 t!19))
(assert t!16)
(assert t!20)
(check-sat)
