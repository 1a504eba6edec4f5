; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_fsub refines @src_fsub
; command: uniprove verify specs/rewrites/hoist-permlane64-float.ll
; source IR: sha256 a4fe0c363fe3d9f4a5cf088f008f88e2391a74dd8eecdf3a1a38fc8aefef88da
; target IR: sha256 a4fe0c363fe3d9f4a5cf088f008f88e2391a74dd8eecdf3a1a38fc8aefef88da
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
; input: "../../specs/rewrites/hoist-permlane64-float.ll" sha256 a4fe0c363fe3d9f4a5cf088f008f88e2391a74dd8eecdf3a1a38fc8aefef88da
; digest: sha256 0656938f93fb4fcd6d88a2a905bd108b894c8c8447d91a0e8a656778b9592899

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!8 () (_ BitVec 6) (bvxor |lane.a| (_ bv32 6)))
(declare-const |%v.poison(_)| Bool)
(declare-const |is.active(_)| Bool)
(declare-const |runs.0(_)| Bool)
(define-fun t!12 () Bool (and |is.active(_)| |runs.0(_)|))
(define-fun t!13 () Bool (not t!12))
(define-fun t!14 () Bool (or |%v.poison(_)| t!13))
(define-fun t!15 () Bool (not t!14))
(declare-const |%v(_)| (_ BitVec 32))
(define-fun t!17 () (_ BitVec 32) (bvxor |%v(_)| (_ bv2147483648 32)))
(define-fun t!18 () Bool (bvult t!17 |%s|))
(define-fun t!19 () (_ BitVec 32) (ite t!18 |%s| t!17))
(define-fun t!20 () (_ BitVec 32) (ite t!18 t!17 |%s|))
(declare-const |fadd float float float(_, _)| (_ BitVec 32))
(define-fun t!22 () Bool (distinct |fadd float float float(_, _)| |fadd float float float(_, _)|))
(define-fun t!23 () Bool (or t!14 t!22))
(define-fun t!24 () Bool (and t!15 t!23))
(define-fun t!25 () Bool (= |lane.a| t!8))
(define-fun t!26 () Bool (= |runs.0(lane.a)| |runs.0(_)|))
(define-fun t!27 () Bool (not t!25))
(define-fun t!28 () Bool (or t!26 t!27))
(define-fun t!29 () Bool (= |is.active(lane.a)| |is.active(_)|))
(define-fun t!30 () Bool (or t!27 t!29))
(assert t!6)
(assert t!24)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!28)
(assert t!30)
(check-sat)
