"""LoRA fine-tuning of a causal language model to score words and offer simpler ones."""
