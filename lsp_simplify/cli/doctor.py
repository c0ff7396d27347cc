"""`lsp-simplify doctor`: what is installed, whether it works, and what to do next."""

import argparse
import platform
import sys
import time
from contextlib import closing
from importlib.util import find_spec

from lsp_simplify import __version__, paths
from lsp_simplify.cli.options import add_settings, options_from
from lsp_simplify.cli.terminal import inert
from lsp_simplify.config.resolver import Resolver, user_folder
from lsp_simplify.errors import SimplifyError
from lsp_simplify.ranking.weights import calibration_path
from lsp_simplify.settings import Settings
from lsp_simplify.stages.evidence import Query
from lsp_simplify.stages.models import open_stage
from lsp_simplify.store import catalogue
from lsp_simplify.words.languages import LANGUAGES, lacking, packed_languages
from lsp_simplify.words.pack import load_pack

_SAMPLE = Query("The climb was arduous.", 14, 21, ["hard"])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    settings = Resolver(options=options_from(args)).resolve(None).settings
    print(f"lsp-simplify {__version__}, Python {platform.python_version()} at {sys.executable}")
    print(f"Models are in {paths.models_dir()}, and their answers in {paths.cache_dir()}.")
    print(f"Your settings and word list are in {user_folder()}.")
    print("Your text stays on this machine.\n")
    broken = False
    for stage, examine in (("lexicon", _lexicon), ("context", _context), ("llm", _llm)):
        try:
            state = examine(settings)
        except SimplifyError as error:
            state, broken = f"broken. {error}", True
        print(f"{stage:8} {inert(state)}", flush=True)
    return int(broken)


def _lexicon(settings: Settings) -> str:
    codes = [load_pack(code).about["language"] for code in packed_languages()]
    ready = ", ".join(LANGUAGES[code] for code in codes if not lacking(code))
    return " ".join([f"ready: {ready}.", *filter(None, map(lacking, codes))])


def _context(settings: Settings) -> str:
    if not catalogue.installed("context"):
        size = catalogue.size_text(catalogue.MODELS["context"].source.size)
        return f"downloads {size} on first use. To get it now: lsp-simplify models pull context"
    return f"ready: {_try('context', settings)}."


def _llm(settings: Settings) -> str:
    if not find_spec("llama_cpp"):
        return f"not installed. {catalogue.needs_extra('It', 'llm')}"
    if not (gguf := catalogue.find_llm(settings.model)):
        return "no model. To get one: lsp-simplify models pull small"
    import llama_cpp

    device = "GPU" if llama_cpp.llama_supports_gpu_offload() else "CPU"
    state = f"ready: {gguf.name} on the {device}, {_try('llm', settings)}."
    if not catalogue.installed("labse"):
        state += " To compare its words by meaning: lsp-simplify models pull labse"
    if not calibration_path(gguf).exists():
        state += " To fit its weight: lsp-simplify models calibrate"
    return state


def _try(name: str, settings: Settings) -> str:
    with closing(open_stage(name, settings)) as stage:
        stage.start()
        started = time.perf_counter()
        stage.ask_worker([_SAMPLE])
        return f"answered in {1000 * (time.perf_counter() - started):.0f} ms"
