"""`--system` and its options, for `predict` and `evaluate`."""

import argparse
import pkgutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lsp_simplify.cli.options import settings_from
from lsp_simplify.cli.progress import progress_bar
from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation.predictions import Answer, spots_of
from lsp_simplify.evaluation.rows import Row
from lsp_simplify.settings import LLM_KEYS, Settings, one_of
from lsp_simplify.store.catalogue import needs_extra
from lsp_simplify.systems import SORTS, SYSTEMS
from lsp_simplify.systems.job import Job, Member
from lsp_simplify.words.languages import LANGUAGES

_OWN = ("sort", "vocabulary", "encoder", "train_rows", "data", "also", "shots")
_LEAST_COUNT = 20


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a published system in place of ours").add_argument
    add("--system", metavar="NAME", choices=SYSTEMS, help=", ".join(SYSTEMS))
    add("--sort", choices=SORTS, help="the order of its substitutes")
    add(
        "--vocabulary",
        metavar="N",
        type=_count,
        help=f"neighbours are among this many common words (default: {Job.vocabulary})",
    )
    add(
        "--encoder",
        metavar="[CODE=]NAME",
        type=_member,
        action="append",
        help="a folder or a hub model, for one language or all; repeat it for several "
        "(default: roberta-base for English, XLM-R and mBERT)",
    )
    add(
        "--train-rows",
        metavar="N",
        type=_count,
        help=f"that each encoder learns from (default: {Job.train_rows})",
    )
    add("--data", metavar="FOLDER", type=Path, help="holds CompLex; by default it is fetched")
    add(
        "--also",
        metavar="LLM",
        type=_llm,
        action="append",
        help="one more to prompt: NAME, GGUF or URL[,MODEL[,KEY_VARIABLE]]",
    )
    add("--shots", type=int, choices=[0, 1], help="examples in the prompt (default: 0)")


def check_options(args: argparse.Namespace, task: str) -> None:
    """An option that would be ignored is refused, or a figure would not be what it seems."""
    if not args.system:
        if given := _given(args, _OWN):
            raise SimplifyError(f"{_flag(next(iter(given)))} needs --system")
        return
    system = SYSTEMS[args.system]
    if task not in system.tasks:
        raise SimplifyError(f"{args.system} is for --task {system.tasks[0]} only")
    for key in _given(args, (*_OWN, *LLM_KEYS, "stage", "level")):
        if key not in system.options:
            raise SimplifyError(f"{args.system} takes no {_flag(key)}")
    if args.sort and args.sort not in system.sorts:
        raise SimplifyError(f"{args.system} sorts by {' or '.join(system.sorts)}")
    if system.needs and not find_spec(system.needs[1]):
        raise SimplifyError(needs_extra(args.system, system.needs[0]))


def predict(args: argparse.Namespace, rows: Sequence[Row], task: str) -> list[Answer]:
    system, settings = SYSTEMS[args.system], settings_from(args)
    options = _given(args, _OWN)
    if system.sorts:
        options.setdefault("sort", system.sorts[0])
    with progress_bar() as progress:
        job = Job(spots_of(rows, settings.language), task, settings, progress, **options)
        return list(pkgutil.resolve_name(f"lsp_simplify.systems.{system.function}")(job))


def _given(args: argparse.Namespace, keys: Sequence[str]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(args, key)) is not None}


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < _LEAST_COUNT:
        raise argparse.ArgumentTypeError(f"must be a whole number, at least {_LEAST_COUNT}")
    return int(text)


def _member(text: str) -> Member:
    language, equals, name = text.partition("=")
    if not (equals and language.isalpha()):
        return Member(text)
    one_of("language", language, LANGUAGES)
    return Member(name, language)


def _llm(text: str) -> Settings:
    """A key is named with its own endpoint, so it never goes to another."""
    if "://" not in text:
        return Settings(model=text)
    keys = "endpoint", "model", "endpoint_key_env"
    return Settings.from_mapping(dict(zip(keys, text.split(",", 2), strict=False)))
