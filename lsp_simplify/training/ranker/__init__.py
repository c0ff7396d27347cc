"""Fitting the ranker, the scorer and an LLM's calibration."""
