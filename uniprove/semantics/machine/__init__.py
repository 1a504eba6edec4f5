"""The meanings of AMDGPU's machine opcodes, as IR. These lists too are allow-lists."""
