"""What each operation means, written once for NumPy arrays and for terms."""
