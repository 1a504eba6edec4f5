"""Finding counterexamples, and hints for the prover. No mistake here can make a wrong proof."""
