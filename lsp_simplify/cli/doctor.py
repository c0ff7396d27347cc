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
from lsp_simplify.llm.address import host_of, where_text_goes
from lsp_simplify.ranking.weights import calibration_path
from lsp_simplify.settings import Settings
from lsp_simplify.stages.evidence import Query
from lsp_simplify.stages.models import ModelStage, open_stage
from lsp_simplify.store import catalogue
from lsp_simplify.words.languages import LANGUAGES, lacking
from lsp_simplify.words.pack import load_pack

_ENGLISH = Query("The climb was arduous.", 14, 21, ["hard"])
_SPANISH = Query("La subida fue ardua.", 14, 19, ["dura"], "es")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    settings = Resolver(options=options_from(args)).resolve(None).settings
    print(f"lsp-simplify {__version__}, Python {platform.python_version()} at {sys.executable}")
    print(f"Models are in {paths.models_dir()}, and their answers in {paths.cache_dir()}.")
    print(f"Your settings and word list are in {user_folder()}.")
    url = settings.endpoint
    print(inert(where_text_goes(url)) if url else "Your text stays on this machine.", end="\n\n")
    broken = False
    for stage, examine in (("lexicon", _lexicon), ("context", _context), ("llm", _llm)):
        try:
            state = examine(settings)
        except SimplifyError as error:
            state, broken = f"broken. {error}", True
        print(f"{stage:8} {inert(state)}", flush=True)
    return int(broken)


def _lexicon(settings: Settings) -> str:
    codes = [load_pack(code).about["language"] for code in LANGUAGES]
    ready = ", ".join(LANGUAGES[code] for code in codes if not lacking(code))
    return " ".join([f"ready: {ready}.", *filter(None, map(lacking, codes))])


def _context(settings: Settings) -> str:
    states = []
    for name, readers in (("context", "English"), ("multilingual", "Other languages")):
        if catalogue.installed(name):
            states.append(f"{readers}: ready, {_try(name, settings)[1]}.")
        else:
            size = catalogue.size_text(catalogue.MODELS[name].source.size)
            states.append(
                f"{readers}: downloads {size} on first use, "
                f"or now with `lsp-simplify models pull {name}`."
            )
    return " ".join(states)


def _llm(settings: Settings) -> str:
    if settings.endpoint:
        model = f"{settings.model} at " if settings.model else ""
        return f"ready: {model}{host_of(settings.endpoint)}, {_try('llm', settings)[1]}."
    if not find_spec("llama_cpp"):
        return f"not installed. {catalogue.needs_extra('It', 'llm')}"
    if not (gguf := catalogue.find_llm(settings.model)):
        return "no model. To get one: lsp-simplify models pull small"
    stage, speed = _try("llm", settings)
    state = f"ready: {gguf.name} on the {'GPU' if stage.on_gpu else 'CPU'}, {speed}."
    if stage.is_slow:
        state += " In an editor it reads only near the cursor, unless you ask for more."
    if not catalogue.installed("labse"):
        state += " To compare its words by meaning: lsp-simplify models pull labse"
    if not calibration_path(gguf).exists():
        state += " To fit its weight: lsp-simplify models calibrate"
    return state


def _try(name: str, settings: Settings) -> tuple[ModelStage, str]:
    with closing(open_stage(name, settings)) as stage:
        stage.start()
        started = time.perf_counter()
        stage.ask_worker([_ENGLISH if "en" in stage.languages else _SPANISH])
        return stage, f"answered in {1000 * (time.perf_counter() - started):.0f} ms"
