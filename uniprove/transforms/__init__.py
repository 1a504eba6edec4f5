"""The changes to a function that come before any analysis: inlining, promotion and collapsing cycles."""
