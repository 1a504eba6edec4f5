"""Uniformity, the readfirstlane audit, refinement and launch conditions."""
