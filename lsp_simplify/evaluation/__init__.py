"""Measuring against the MLSP, TSAR and CompLex benchmarks."""
