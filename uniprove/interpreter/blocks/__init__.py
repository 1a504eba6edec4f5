"""Running whole blocks, whose waves share memory and meet at barriers."""
