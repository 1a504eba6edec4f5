"""The attributes and other keywords of LLVM 14 to 22: where each may stand, and what it takes."""

from uniprove.frontend.llvm.layout import FLOAT_BITS
from uniprove.frontend.llvm.opcodes import CONSTANT_WORDS, FLAGS, ORDERINGS, words
from uniprove.ir.model import INTERPOSABLE_LINKAGES, KERNEL_CONVENTIONS, LOCAL_LINKAGES

_FINAL_LINKAGES = words("external available_externally linkonce_odr weak_odr")
LINKAGES = _FINAL_LINKAGES | INTERPOSABLE_LINKAGES | LOCAL_LINKAGES
VISIBILITY = words("default hidden protected dso_local dso_preemptable dllimport dllexport")
CONVENTIONS = KERNEL_CONVENTIONS | words("""cc ccc fastcc coldcc tailcc swiftcc swifttailcc ghccc anyregcc
    preserve_mostcc preserve_allcc preserve_nonecc cxx_fast_tlscc spir_func ptx_device amdgpu_vs amdgpu_ls
    amdgpu_hs amdgpu_es amdgpu_gs amdgpu_ps amdgpu_cs amdgpu_cs_chain amdgpu_cs_chain_preserve amdgpu_gfx
    amdgpu_gfx_whole_wave""")
TAKE_A_TYPE = words("byval byref sret inalloca preallocated elementtype")
TAKE_A_STRING = words("section partition gc code_model")
_OF_A_POINTER = words("align dereferenceable dereferenceable_or_null noalias nonnull")
_OF_A_POINTER_PARAMETER = TAKE_A_TYPE | words("""allocptr captures dead_on_return dead_on_unwind initializes
    nest nocapture readnone readonly swifterror writable writeonly""")
OF_A_RESULT = _OF_A_POINTER | words("inreg noext nofpclass noundef range signext zeroext")
_OF_ANY_PARAMETER = words("alignstack allocalign immarg nofree returned swiftasync swiftself")
OF_A_PARAMETER = OF_A_RESULT | _OF_A_POINTER_PARAMETER | _OF_ANY_PARAMETER
OF_A_CALL = words("""alignstack allockind allocsize alwaysinline argmemonly builtin cold convergent hot naked
    coro_elide_safe coro_only_destroy_when_complete disable_sanitizer_instrumentation fn_ret_thunk_extern ssp
    hybrid_patchable inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable memory minsize
    mustprogress nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree
    noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds
    nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize sspreq
    preallocated presplitcoroutine readnone readonly returns_twice safestack sanitize_address sanitize_type
    sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability
    sanitize_realtime sanitize_realtime_blocking sanitize_thread shadowcallstack skipprofile speculatable
    speculative_load_hardening sspstrong strictfp uwtable vscale_range willreturn writeonly""")
_ADDRESSING = words("unnamed_addr local_unnamed_addr addrspace")
OF_A_FUNCTION = OF_A_CALL | _ADDRESSING | words("section partition comdat align gc")
BEFORE_A_GLOBAL = LINKAGES | VISIBILITY | _ADDRESSING | words("appending thread_local externally_initialized")
AFTER_A_GLOBAL = words("""section partition comdat align code_model no_sanitize_address no_sanitize_hwaddress
    sanitize_address_dyninit sanitize_memtag""")
ASM_FLAGS = words("sideeffect alignstack inteldialect unwind")
MODIFIERS = FLAGS | ORDERINGS | CONVENTIONS | OF_A_PARAMETER | OF_A_FUNCTION | BEFORE_A_GLOBAL | ASM_FLAGS
KEYWORDS = (MODIFIERS | CONSTANT_WORDS).union(FLOAT_BITS) | words("""void ptr label token metadata x vscale
    target x86_amx x86_mmx to asm inrange syncscope distinct cleanup catch filter within from caller
    uselistorder uselistorder_bb personality prefix prologue type global constant alias define declare""")

ARGUMENTS = {  # as patterns; the others take none
    **dict.fromkeys(words("align alignstack cc dereferenceable dereferenceable_or_null"), "[0-9]{1,20}"),
    **dict.fromkeys(TAKE_A_TYPE | TAKE_A_STRING | {"range"}, ".*"),
    **dict.fromkeys(words("allocsize vscale_range initializes"), r"[-\d, ()]+"),
    **{"addrspace": r'\d{1,8}|"[AGP]"', "allockind": '".*"', "syncscope": '".*"', "uwtable": "(a?sync)?"},
    **{"thread_local": "(localdynamic|initialexec|localexec)?", "comdat": r'(\$\S*( ".*")?)?'},
    "memory": r"(((argmem|inaccessiblemem|errnomem|target_mem[01]) ?: )?(none|read|write|readwrite)(, |$))+",
    "captures": r"((ret ?: )?(none|address|address_is_null|provenance|read_provenance)(, |$))+",
    "nofpclass": r"\d+|((all|[qs]?nan|[np]?(inf|norm|sub|zero))( |$))+",
}
KINDS = {  # of the scalars that an attribute suits
    **dict.fromkeys(_OF_A_POINTER | _OF_A_POINTER_PARAMETER | {"!nonnull", "!align"}, ("pointer",)),
    **dict.fromkeys(words("range !range signext zeroext allocalign"), ("int",)),
    **dict.fromkeys(words("nofpclass !fpmath"), ("float", "array", "struct")),
    "noundef": ("int", "float", "pointer", "array", "struct"),
}
