"""The only code that can make a `Proof`. What it is given beside the program is a hint, which it checks."""
