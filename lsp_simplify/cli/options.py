"""The settings, as command-line options."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from lsp_simplify.checker import Checker
from lsp_simplify.cli.progress import progress_bar
from lsp_simplify.cli.terminal import complain
from lsp_simplify.levels import LEVELS
from lsp_simplify.settings import ENDPOINT_FORMATS, KEYS, STAGES, Settings
from lsp_simplify.words.languages import LANGUAGES


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--language", metavar="CODE", help=f"auto (the default), {', '.join(LANGUAGES)}"
    )
    parser.add_argument(
        "--level",
        help=f"the readers: {', '.join(LEVELS)}, or one from `train level` (default: general)",
    )
    parser.add_argument("--stage", help=f"the last to use: {', '.join(STAGES)} (default: context)")
    parser.add_argument("--model", metavar="NAME|GGUF", help="the LLM; implies --stage llm")
    parser.add_argument(
        "--endpoint", metavar="URL", help="send sentences to this OpenAI-compatible LLM server"
    )
    parser.add_argument(
        "--endpoint-key-env", metavar="VARIABLE", help="the environment variable with its key"
    )
    parser.add_argument(
        "--endpoint-format",
        choices=ENDPOINT_FORMATS,
        help="tagged if it serves a model from `train` (default: chat)",
    )


def options_from(args: argparse.Namespace) -> dict[str, object]:
    options = {key: getattr(args, key, None) for key in KEYS}
    if (options["model"] or options["endpoint"]) and not options["stage"]:
        options["stage"] = "llm"  # Or a config file's stage would leave the model unused.
    return options


def settings_from(args: argparse.Namespace) -> Settings:
    """From the options alone, so that no figure depends on a config file or a word list."""
    return Settings.from_mapping(options_from(args))


@contextmanager
def open_checker(settings: Settings, exact: bool) -> Iterator[Checker]:
    """With `exact`, a missing model is an error, so that no result depends on the machine."""
    if exact:
        settings = replace(settings, stage=settings.batch_stage)
    with progress_bar() as progress, Checker(settings, progress=progress, warn=complain) as checker:
        yield checker
