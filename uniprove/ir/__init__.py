"""A small SSA form, its control flow, and the facts known about a launch."""
