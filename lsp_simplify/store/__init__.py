"""The catalogue of models, and their installs on this machine."""
