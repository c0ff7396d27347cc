"""A base model with a LoRA adapter: its loss, its optimizer step and its checkpoint."""

import logging
import math
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import reduce
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch.nn.functional import nll_loss
from torch.nn.utils import parameters_to_vector
from transformers import AutoModelForCausalLM, BitsAndBytesConfig

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm import prompt
from lsp_simplify.store.adapters import ADAPTER_TUNING, ADAPTER_WEIGHTS
from lsp_simplify.training.lora.batches import Batch, model_inputs
from lsp_simplify.training.lora.recipe import Recipe

_PROJECTIONS = "q_proj|k_proj|v_proj|o_proj|gate_proj|up_proj|down_proj"
# Low enough to apply at every step. A score's gradient is far smaller than that of a list of
# words, and this gives the two kinds of batch an equal say.
_GRADIENT_NORM = 0.05
# The same, within a batch that has both.
_SCORE_WEIGHT = 2


class Learner:
    """One process's copy. All copies start alike and take the same steps."""

    def __init__(self, base: Path, recipe: Recipe, digits: list[int], state: PartialState) -> None:
        self._digits = digits
        self._state = state
        self._device = state.device
        self._dtype = torch.bfloat16 if _has_bfloat16() else torch.float32
        self._tuning = prompt.Tuning.ANALYSIS if recipe.analysis else prompt.Tuning.TAGGED
        torch.manual_seed(recipe.seed)
        self._model = _load(base, recipe.four_bit, self._dtype, self._device)
        self._config = LoraConfig(
            r=recipe.rank, lora_alpha=recipe.alpha, target_modules=rf".*\.({_PROJECTIONS})"
        )
        self._peft = get_peft_model(self._model, self._config)
        self._config.base_model_name_or_path = recipe.base
        self._weights = {n: p for n, p in self._peft.named_parameters() if p.requires_grad}
        self._optimizer = torch.optim.AdamW(self._weights.values(), betas=(0.9, 0.99), fused=True)

    def learn(self, batches: Sequence[Batch], learning_rate: float) -> None:
        """One update. It is the same however many processes share the batches."""
        weights = list(self._weights.values())
        sizes = [weight.numel() for weight in weights]
        total = torch.zeros(sum(sizes), device=self._device)
        for batch in batches[self._state.process_index :: self._state.num_processes]:
            with disable_input_dtype_casting(self._peft):
                gradient = parameters_to_vector(torch.autograd.grad(self._loss(batch), weights))
            total += gradient * (_GRADIENT_NORM / gradient.norm()).clamp(max=1)
        mean = reduce(total, "sum") / len(batches)
        if not mean.isfinite().all():
            raise SimplifyError("Training has diverged. Lower the recipe's learning_rate.")
        for weight, part in zip(weights, mean.split(sizes), strict=True):
            weight.grad = part.view_as(weight)
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._optimizer.step()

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
        (folder / ADAPTER_TUNING).write_text(f"{self._tuning}\n", "utf-8")

    def load_adapter(self, folder: Path) -> None:
        set_peft_model_state_dict(self._peft, load_file(folder / ADAPTER_WEIGHTS))

    def save_checkpoint(self, path: Path, step: int) -> None:
        tensors = {"step": torch.tensor(step)}
        for name, weight in self._weights.items():
            tensors[name] = weight.detach()
            tensors |= {f"{name}/{k}": v for k, v in self._optimizer.state[weight].items()}
        partial = path.with_suffix(".partial")
        try:
            partial.write_bytes(save(tensors))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def load_checkpoint(self, path: Path) -> int:
        """Restores the weights and the optimizer, and gives the number of steps done."""
        try:
            tensors = load_file(path)
        except SafetensorError as error:
            raise SimplifyError(f"{path} is damaged. Delete it to start again.") from error
        step = int(tensors.pop("step"))
        for key, tensor in tensors.items():
            name, _, moment = key.partition("/")
            if moment:
                self._optimizer.state[self._weights[name]][moment] = tensor.to(
                    self._device, copy=True
                )
            else:
                self._weights[name].data.copy_(tensor)
        return step

    def _loss(self, batch: Batch) -> torch.Tensor:
        nodes = [[node for node, _ in (*tree.scores, *tree.next_tokens)] for tree in batch]
        chances = self._logits(batch, nodes).log_softmax(-1)
        is_score = torch.tensor(
            [i < len(t.scores) for t in batch for i in range(len(t.scores) + len(t.next_tokens))]
        )
        loss = chances.new_zeros(())
        if complexities := [complexity for tree in batch for _, complexity in tree.scores]:
            labels = soft_labels(complexities, len(self._digits)).to(chances)
            loss -= _SCORE_WEIGHT * (labels * chances[is_score][:, self._digits]).sum(-1).mean()
        if tokens := [token for tree in batch for _, token in tree.next_tokens]:
            loss += nll_loss(chances[~is_score], torch.tensor(tokens, device=self._device))
        return loss

    def _logits(self, batch: Batch, nodes: list[list[int]]) -> torch.Tensor:
        """Logits at these nodes only: the output layer is a fifth of a small model."""
        inputs = {k: v.to(self._device) for k, v in model_inputs(batch, self._dtype).items()}
        half = torch.autocast(self._device.type, torch.bfloat16, self._dtype == torch.bfloat16)
        with half:
            hidden = self._model.model(**inputs, use_cache=False).last_hidden_state
        chosen = torch.cat([states[wanted] for states, wanted in zip(hidden, nodes, strict=True)])
        head = self._model.lm_head
        logits: torch.Tensor = head(chosen).float()
        # bfloat16 rounds a logit to about 0.1, which is too coarse for reading a mean.
        logits[:, self._digits] = chosen.float() @ head.weight[self._digits].float().T
        return logits


def _load(base: Path, four_bit: bool, dtype: torch.dtype, device: torch.device) -> Any:
    _import_bitsandbytes()
    packed = None
    if four_bit:
        packed = BitsAndBytesConfig(  # type: ignore[no-untyped-call]
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype
        )
    model: Any = AutoModelForCausalLM.from_pretrained(
        base,
        dtype=dtype,
        device_map={"": device},
        quantization_config=packed,
        # On a CPU the fused kernel is slow in bfloat16, and these sequences are short.
        attn_implementation="eager",
        use_safetensors=True,
    )
    if four_bit:
        # Memory is short then, so activations are worked out again rather than kept.
        model.activation_checkpointing_enable({"use_reentrant": False})
        model.train()
    return model


def _import_bitsandbytes() -> None:
    """PEFT imports it too. On some CPUs that would download a kernel from the hub and run it."""
    logging.getLogger("bitsandbytes").setLevel(logging.ERROR)
    if find_spec("bitsandbytes"):
        kernels = sys.modules.get("kernels")
        sys.modules["kernels"] = None  # type: ignore[assignment]
        try:
            import_module("bitsandbytes")
        finally:
            del sys.modules["kernels"]
            sys.modules.update({"kernels": kernels} if kernels else {})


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
