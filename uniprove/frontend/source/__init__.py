"""What it takes to compile kernel source as its own build does: flags, GPUs, headers and nvcc's dialect."""
