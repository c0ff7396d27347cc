"""Writes a transformers tokenizer into a GGUF, so that llama.cpp gives the same tokens."""

import json
import re
from pathlib import Path
from typing import Any

from gguf import GGUFWriter, TokenType

from lsp_simplify.errors import SimplifyError

# llama.cpp does not read a pre-tokenizer's rules. It has each known sequence built in, by name.
_PRE_TOKENIZERS: dict[tuple[str, ...], str] = {
    ("ByteLevel",): "gpt-2",
    ("Digits", "ByteLevel"): "smollm",
}


def read_tokenizer(base: Path) -> dict[str, Any]:
    """A model's tokenizer.json, once it is known to be one that llama.cpp can follow."""
    tokenizer: dict[str, Any] = json.loads((base / "tokenizer.json").read_bytes())
    model = tokenizer["model"]
    if model.get("type") != "BPE" or not (model.get("byte_fallback") or _pre_tokenizer(tokenizer)):
        raise SimplifyError(f"Cannot convert the tokenizer of {base}. Use a ready-made GGUF.")
    return tokenizer


def add_vocabulary(writer: GGUFWriter, base: Path, config: dict[str, Any]) -> None:
    tokenizer = read_tokenizer(base)
    model = tokenizer["model"]
    sentencepiece = bool(model.get("byte_fallback"))

    # The embedding matrix may have more rows than there are tokens.
    tokens = [f"<unused{index}>" for index in range(config["vocab_size"])]
    types = [TokenType.UNUSED] * len(tokens)
    for token, index in model["vocab"].items():
        is_byte = sentencepiece and re.fullmatch("<0x[0-9A-F]{2}>", token)
        tokens[index], types[index] = token, TokenType.BYTE if is_byte else TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
        tokens[added["id"]], types[added["id"]] = added["content"], kind
    writer.add_token_list(tokens)
    writer.add_token_types(types)

    merges = [pair.split(" ") if isinstance(pair, str) else pair for pair in model["merges"]]
    if sentencepiece:
        # This kind joins the pair whose result scores highest, so earlier merges score higher.
        scores = {"".join(pair): -float(rank) for rank, pair in reversed(list(enumerate(merges)))}
        writer.add_tokenizer_model("llama")
        writer.add_token_scores([scores.get(token, -float(len(merges))) for token in tokens])
    else:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(_pre_tokenizer(tokenizer))
        writer.add_token_merges([" ".join(pair) for pair in merges])
    _add_framing(writer, tokenizer, config)
    _add_chat_template(writer, base)


def _pre_tokenizer(tokenizer: dict[str, Any]) -> str:
    steps = _steps(tokenizer["pre_tokenizer"], "pretokenizers")
    return _PRE_TOKENIZERS.get(tuple(step["type"] for step in steps), "")


def _add_framing(writer: GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any]) -> None:
    for key, add in (("bos", writer.add_bos_token_id), ("eos", writer.add_eos_token_id)):
        if (token := config.get(f"{key}_token_id")) is not None:
            add(token[0] if isinstance(token, list) else token)
    steps = _steps(tokenizer["post_processor"], "processors")
    writer.add_add_bos_token(any("SpecialToken" in s["single"][0] for s in steps if "single" in s))


def _add_chat_template(writer: GGUFWriter, base: Path) -> None:
    path = base / "tokenizer_config.json"
    template = json.loads(path.read_bytes()).get("chat_template") if path.exists() else None
    if isinstance(template, str):
        writer.add_chat_template(template)


def _steps(component: dict[str, Any] | None, key: str) -> list[dict[str, Any]]:
    """A tokenizer's component is absent, one step, or a sequence of steps."""
    return list(component.get(key, [component])) if component else []
