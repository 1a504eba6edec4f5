; uniprove certificate, format 1. Every (check-sat) must answer unsat.
; claim: @tgt_add refines @src_add
; command: uniprove verify specs/rewrites/hoist-permlane64-integer.ll
; source IR: sha256 f87680f5bb71186136037b04b46df37a2e1861748af1ac2060f77e6a50525e63
; target IR: sha256 f87680f5bb71186136037b04b46df37a2e1861748af1ac2060f77e6a50525e63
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
; input: "../../specs/rewrites/hoist-permlane64-integer.ll" sha256 f87680f5bb71186136037b04b46df37a2e1861748af1ac2060f77e6a50525e63
; digest: sha256 7195a10784b1eb58765ca4901653dc632f8fad0e2d88725f1973cf79759e24e4

; obligation 1: %r does not refine %r, for wave64, block [1..1024]x[1..1024]x[1..1024]
(set-logic QF_BV)
(declare-const |%s| (_ BitVec 32))
(declare-const |lane.a| (_ BitVec 6))
(define-fun t!3 () Bool (= ((_ extract 31 31) |%s|) #b1))
(declare-const |runs.0(lane.a)| Bool)
(declare-const |is.active(lane.a)| Bool)
(define-fun t!6 () Bool (and |runs.0(lane.a)| |is.active(lane.a)|))
(define-fun t!8 () (_ BitVec 6) (bvxor |lane.a| (_ bv32 6)))
(declare-const |%v.poison(_)| Bool)
(declare-const |%v(_)| (_ BitVec 32))
(define-fun t!11 () Bool (= ((_ extract 31 31) |%v(_)|) #b1))
(define-fun t!12 () (_ BitVec 32) (bvadd |%s| |%v(_)|))
(define-fun t!13 () Bool (= ((_ extract 31 31) t!12) #b1))
(define-fun t!14 () Bool (xor t!11 t!13))
(define-fun t!15 () Bool (xor t!3 t!13))
(define-fun t!16 () Bool (and t!14 t!15))
(define-fun t!17 () Bool (or |%v.poison(_)| t!16))
(declare-const |is.active(_)| Bool)
(declare-const |runs.0(_)| Bool)
(define-fun t!20 () Bool (and |is.active(_)| |runs.0(_)|))
(define-fun t!21 () Bool (not t!20))
(define-fun t!22 () Bool (or t!17 t!21))
(define-fun t!23 () Bool (not t!22))
(define-fun t!24 () Bool (distinct t!12 t!12))
(define-fun t!25 () Bool (or |%v.poison(_)| t!21))
(define-fun t!26 () Bool (or t!16 t!25))
(define-fun t!27 () Bool (or t!24 t!26))
(define-fun t!28 () Bool (and t!23 t!27))
(define-fun t!29 () Bool (= |lane.a| t!8))
(define-fun t!30 () Bool (= |runs.0(lane.a)| |runs.0(_)|))
(define-fun t!31 () Bool (not t!29))
(define-fun t!32 () Bool (or t!30 t!31))
(define-fun t!33 () Bool (= |is.active(lane.a)| |is.active(_)|))
(define-fun t!34 () Bool (or t!31 t!33))
(assert t!6)
(assert t!28)
(assert |runs.0(lane.a)|)
(assert |runs.0(_)|)
(assert t!32)
(assert t!34)
(check-sat)
