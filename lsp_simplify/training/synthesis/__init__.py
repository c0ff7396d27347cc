"""Model-labelled rows from a teacher model, in the three steps of Sastre et al. (2024)."""
