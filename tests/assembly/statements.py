"""What the tests of inline assembly share."""

from uniprove import Facts, Source
from uniprove.frontend.facts import gather_facts, launch_for
from uniprove.frontend.load import read_module
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

NVPTX, AMDGPU = 'target triple = "nvptx64-nvidia-cuda"', 'target triple = "amdgcn-amd-amdhsa"'


def program_of(text):
    """A module's only function, with its assembly read."""
    module = read_module(Source("statement.ll", text))
    [function] = module.definitions
    return Program(prepare(function, module), launch_for(module, function, gather_facts(Facts())))
