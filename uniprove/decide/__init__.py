"""One driver for each question: cheap checks, search, the prover, a replay."""
