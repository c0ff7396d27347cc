"""A base model with a LoRA adapter: its loss, its optimizer step and its checkpoint."""

import math
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import load_file, save
from transformers import AutoModelForCausalLM

from lsp_simplify.store.adapters import ADAPTER_WEIGHTS
from lsp_simplify.training.lora.batches import Batch, model_inputs
from lsp_simplify.training.lora.recipe import Recipe

_PROJECTIONS = "q_proj|k_proj|v_proj|o_proj|gate_proj|up_proj|down_proj"
# Low enough to apply at every step. A score's gradient is far smaller than that of a list of
# words, and this gives the two kinds of batch an equal say.
_GRADIENT_NORM = 0.05


class Learner:
    def __init__(self, base: Path, recipe: Recipe, digits: list[int]) -> None:
        self._digits = digits
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._dtype = torch.bfloat16 if _has_bfloat16() else torch.float32
        torch.manual_seed(recipe.seed)
        # On a CPU the fused attention kernel is slow in bfloat16, and these sequences are short.
        self._model: Any = AutoModelForCausalLM.from_pretrained(
            base, dtype=self._dtype, attn_implementation="eager", use_safetensors=True
        )
        self._config = LoraConfig(
            r=recipe.rank, lora_alpha=recipe.alpha, target_modules=rf".*\.({_PROJECTIONS})"
        )
        self._peft = get_peft_model(self._model, self._config).to(self._device)
        self._config.base_model_name_or_path = recipe.base
        self._weights = {n: p for n, p in self._peft.named_parameters() if p.requires_grad}
        self._optimizer = torch.optim.AdamW(self._weights.values(), betas=(0.9, 0.99), fused=True)

    def learn(self, batch: Batch, learning_rate: float) -> None:
        torch.autograd.backward(self._loss(batch))
        torch.nn.utils.clip_grad_norm_(self._weights.values(), _GRADIENT_NORM)
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._optimizer.step()
        self._optimizer.zero_grad()

    @torch.no_grad()
    def scores(self, batch: Batch) -> list[float]:
        """The predicted complexity for each score in the batch."""
        logits = self._logits(batch, [[node for node, _ in tree.scores] for tree in batch])
        shares = logits[:, self._digits].softmax(-1).cpu()
        return (shares @ torch.linspace(0, 1, len(self._digits))).tolist()

    def save_adapter(self, folder: Path) -> None:
        """Writes the adapter as PEFT reads it, in half precision."""
        self._config.save_pretrained(str(folder))
        weights = get_peft_model_state_dict(self._peft, save_embedding_layers=False)
        (folder / ADAPTER_WEIGHTS).write_bytes(save({n: w.half() for n, w in weights.items()}))

    def save_checkpoint(self, path: Path, step: int) -> None:
        tensors = {"step": torch.tensor(step)}
        for name, weight in self._weights.items():
            tensors[name] = weight.detach()
            tensors |= {f"{name}/{k}": v for k, v in self._optimizer.state[weight].items()}
        partial = path.with_suffix(".partial")
        partial.write_bytes(save(tensors))
        partial.replace(path)

    def load_checkpoint(self, path: Path) -> int:
        """Restores the weights and the optimizer, and gives the number of steps done."""
        tensors = load_file(path, device=str(self._device))
        step = int(tensors.pop("step"))
        for key, tensor in tensors.items():
            name, _, moment = key.partition("/")
            if moment:
                self._optimizer.state[self._weights[name]][moment] = tensor.clone()
            else:
                self._weights[name].data.copy_(tensor)
        return step

    def _loss(self, batch: Batch) -> torch.Tensor:
        if batch[0].scores:
            logits = self._logits(batch, [[node for node, _ in tree.scores] for tree in batch])
            labels = soft_labels([c for tree in batch for _, c in tree.scores], len(self._digits))
            return -(labels.to(logits) * logits.log_softmax(-1)[:, self._digits]).sum(-1).mean()
        logits = self._logits(batch, [[node for node, _ in tree.next_tokens] for tree in batch])
        tokens = torch.tensor([token for tree in batch for _, token in tree.next_tokens])
        return torch.nn.functional.cross_entropy(logits, tokens.to(self._device))

    def _logits(self, batch: Batch, nodes: list[list[int]]) -> torch.Tensor:
        """Logits at these nodes only: the output layer is a fifth of a small model."""
        inputs = {k: v.to(self._device) for k, v in model_inputs(batch, self._dtype).items()}
        half = torch.autocast(self._device.type, torch.bfloat16, self._dtype == torch.bfloat16)
        with half, disable_input_dtype_casting(self._peft):
            hidden = self._model.model(**inputs, use_cache=False).last_hidden_state
        chosen = torch.cat([states[wanted] for states, wanted in zip(hidden, nodes, strict=True)])
        head = self._model.lm_head
        logits: torch.Tensor = head(chosen).float()
        # bfloat16 rounds a logit to about 0.1, which is too coarse for reading a mean.
        logits[:, self._digits] = chosen.float() @ head.weight[self._digits].float().T
        return logits


def soft_labels(complexities: list[float], digits: int) -> torch.Tensor:
    """A binomial over the digits: its mean is the complexity, and it spreads as raters do."""
    n = digits - 1
    return torch.tensor(
        [[math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(digits)] for p in complexities]
    )


def _has_bfloat16() -> bool:
    """Whether the hardware computes in bfloat16. Emulated, it is far slower than float32."""
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
