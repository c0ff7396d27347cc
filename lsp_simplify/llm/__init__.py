"""The LLM stage: a quantized, LoRA-merged GGUF model, and LaBSE for what it proposes."""
