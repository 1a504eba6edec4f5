; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_addrspacecast refines @src_addrspacecast
; command: uniprove verify specs/rewrites/hoist-permlane64-integer-casts.ll
; source IR: sha256 35d864ef301eba85f07d41de6de9bef430aa027b0145660471319886c5645639
; target IR: sha256 35d864ef301eba85f07d41de6de9bef430aa027b0145660471319886c5645639
; assumption: target gfx1100 (target-cpu)
; assumption: wave 64 (+wavefrontsize64)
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
; input: "../../specs/rewrites/hoist-permlane64-integer-casts.ll" sha256 35d864ef301eba85f07d41de6de9bef430aa027b0145660471319886c5645639
; digest: sha256 e993b1374a06ee51ebef915e833721b8088e3d2313160fc47a9fc26571f4ba00

; obligation 1: the target does not refine the source, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!3 () (_ BitVec 6) (bvxor |lane.a| (_ bv32 6)))
(declare-const |inactive.poison(_)| Bool)
(declare-const |%v.poison(_)| Bool)
(declare-const |is.active(_)| Bool)
(define-fun t!7 () Bool (ite |is.active(_)| |%v.poison(_)| |inactive.poison(_)|))
(define-fun t!8 () Bool (not t!7))
(declare-const |inactive.bits(_)| (_ BitVec 64))
(declare-const |%v(_)| (_ BitVec 64))
(define-fun t!11 () (_ BitVec 64) (ite |is.active(_)| |%v(_)| |inactive.bits(_)|))
(define-fun t!12 () Bool (distinct t!11 t!11))
(define-fun t!13 () Bool (or t!7 t!12))
(define-fun t!14 () Bool (and t!8 t!13))
(declare-const |is.active(lane.a)| Bool)
(define-fun t!16 () Bool (and t!14 |is.active(lane.a)|))
(define-fun t!17 () Bool (= |lane.a| t!3))
(define-fun t!18 () Bool (= |is.active(_)| |is.active(lane.a)|))
(define-fun t!19 () Bool (not t!17))
(define-fun t!20 () Bool (or t!18 t!19))
(assert t!16)
(assert t!20)
(check-sat)
