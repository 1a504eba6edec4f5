"""Running waves on NumPy arrays. Each counterexample is a replay that was made here."""
