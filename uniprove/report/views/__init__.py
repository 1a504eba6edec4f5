"""For each command, what its report says and which findings it lists."""
