"""AMDGPU's rows of the table."""
