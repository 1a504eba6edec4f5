; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_add refines @src_add
; command: uniprove verify specs/rewrites/hoist-readlane-integer.ll
; source IR: sha256 8f87f35e495c0f4f69c8ae26c19e294e2150e90f683be9ee72c0003bbc54cb6c
; target IR: sha256 8f87f35e495c0f4f69c8ae26c19e294e2150e90f683be9ee72c0003bbc54cb6c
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
; input: "../../specs/rewrites/hoist-readlane-integer.ll" sha256 8f87f35e495c0f4f69c8ae26c19e294e2150e90f683be9ee72c0003bbc54cb6c
; digest: sha256 b0335678b485c8919acdca80aad1e9249819c5b558210381ef65bc7469ec7408

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |%l| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!4 () Bool (= ((_ extract 31 31) |%s|) #b1))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!7 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!8 () (_ BitVec 6) ((_ extract 5 0) |%l|))
(declare-const |runs.0(_)| Bool)
(declare-const |is.active(_)| Bool)
(define-fun t!11 () Bool (and |runs.0(_)| |is.active(_)|))
(define-fun t!12 () Bool (not t!11))
(declare-const |%v(_)| (_ BitVec 32))
(define-fun t!14 () (_ BitVec 32) (bvadd |%s| |%v(_)|))
(define-fun t!15 () Bool (= ((_ extract 31 31) t!14) #b1))
(define-fun t!16 () Bool (xor t!4 t!15))
(define-fun t!17 () Bool (= ((_ extract 31 31) |%v(_)|) #b1))
(define-fun t!18 () Bool (xor t!15 t!17))
(define-fun t!19 () Bool (and t!16 t!18))
(declare-const |%v.poison(_)| Bool)
(define-fun t!21 () Bool (or t!19 |%v.poison(_)|))
(define-fun t!22 () Bool (or t!12 t!21))
(define-fun t!23 () Bool (or t!12 |%v.poison(_)|))
(define-fun t!24 () Bool (or t!19 t!23))
(define-fun t!25 () Bool (distinct t!14 t!14))
(define-fun t!26 () Bool (or t!24 t!25))
(define-fun t!27 () Bool (not t!22))
(define-fun t!28 () Bool (and t!26 t!27))
(define-fun t!29 () Bool (= |lane.a| t!8))
(define-fun t!30 () Bool (= |runs.0(lane.a)| |runs.0(_)|))
(define-fun t!31 () Bool (not t!29))
(define-fun t!32 () Bool (or t!30 t!31))
(define-fun t!33 () Bool (= |is.active(lane.a)| |is.active(_)|))
(define-fun t!34 () Bool (or t!31 t!33))
(assert t!7)
(assert t!28)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!32)
(assert t!34)
(check-sat)
