"""Proofs that barriers and cross-lane operations get what they require."""
