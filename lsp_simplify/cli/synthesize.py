"""`lsp-simplify synthesize`: have a teacher model write and label rows to train on."""

import argparse
import shlex
import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import psutil

from lsp_simplify.cli.progress import progress_bar
from lsp_simplify.cli.sources import read_sources
from lsp_simplify.cli.terminal import complain, count, inert
from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.address import where_text_goes
from lsp_simplify.llm.chat import Chat
from lsp_simplify.prose.spans import OPAQUE
from lsp_simplify.rating.words import marks_in
from lsp_simplify.settings import one_of
from lsp_simplify.store import catalogue
from lsp_simplify.training.synthesis.replies import is_sentence
from lsp_simplify.training.synthesis.run import synthesize
from lsp_simplify.training.synthesis.steps import READERS, TARGETS, Teacher
from lsp_simplify.words.languages import LANGUAGES, lacking


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", metavar="NAME|GGUF", help="the teacher; with --endpoint, its name there")
    add("--endpoint", metavar="URL", help="an OpenAI-compatible server")
    add("--endpoint-key-env", metavar="VARIABLE", help="the variable that holds its key")
    add("--language", metavar="CODE", default="en", help="the rows' language (default: en)")
    add("--count", metavar="N", type=int, default=500, help="rows in all (default: 500)")
    add("-o", "--output", metavar="FILE", type=Path, help="default: synthetic-CODE.tsv")
    add("--examples", metavar="PATH", nargs="+", help="documents whose sentences to imitate")
    add("--readers", metavar="TEXT", default=READERS, help="default: %(default)s")
    add("--targets", choices=TARGETS, default=TARGETS[0], help="how words are picked")
    add("--jobs", metavar="N", type=int, help="requests at once (default: 4), or a GGUF's threads")
    add("--max-tokens", metavar="N", type=int, default=Teacher.max_tokens, help="of one reply")


def run(args: argparse.Namespace) -> int:
    one_of("language", args.language, LANGUAGES)
    if lacking(args.language):
        raise SimplifyError(lacking(args.language))
    if min(args.count, args.max_tokens, 1 if args.jobs is None else args.jobs) < 1:
        raise SimplifyError("--count, --jobs and --max-tokens must be at least 1")
    output = args.output or Path(f"synthetic-{args.language}.tsv")
    examples = _examples(args.examples, args.language) if args.examples else []
    chat, name = _chat(args)
    teacher = Teacher(chat, args.language, examples, args.targets, args.readers, args.max_tokens)
    jobs = (args.jobs or 4) if args.endpoint else 1
    try:
        with progress_bar() as progress:
            rows = synthesize(teacher, name, output, args.count, jobs, progress)
    except KeyboardInterrupt:
        complain(f"Stopped. The same command goes on from the rows in {output}.")
        raise
    finally:
        if dropped := [count(n, kind) for kind, n in Counter(teacher.dropped).items()]:
            print(f"Left out, for failing the checks: {', '.join(dropped)}.", file=sys.stderr)
    scores = Counter(row.score for row in rows)
    print(inert(f"{output} has {count(len(rows), 'model-labelled row')}."))
    print(f"With each score from 1 to 5: {', '.join(str(scores[n]) for n in range(1, 6))}.")
    print(inert(f"To train on them: lsp-simplify train mistral --rows {shlex.quote(str(output))}"))
    return 0


def _examples(paths: list[str], language: str) -> list[str]:
    options = {"editor_settings": None, "no_config": False, "stdin_name": None}
    sources, failed = read_sources(argparse.Namespace(paths=paths, language=language, **options))
    marks = (mark for each in sources for mark in marks_in(each.text, each.format, each.settings))
    found = dict.fromkeys(" ".join(mark.case.spot.sentence.split()) for mark in marks)
    whole = [each for each in found if OPAQUE not in each and is_sentence(each, language)]
    if failed or not whole:
        why = "could not all be read" if failed else f"have no sentence in --language {language}"
        raise SimplifyError(f"the --examples {why}")
    return whole


def _chat(args: argparse.Namespace) -> tuple[Chat, str]:
    """The teacher, and its name. It is never taken from settings: an endpoint may charge."""
    if args.endpoint:
        from lsp_simplify.llm.endpoint import Endpoint

        endpoint = Endpoint(args.endpoint, args.model, args.endpoint_key_env)
        if args.examples:
            print(where_text_goes(args.endpoint), file=sys.stderr)
        return endpoint, endpoint.model
    if not args.model or not (gguf := catalogue.find_llm(args.model)):
        raise SimplifyError("name a teacher: --model with an instruction model, or --endpoint")
    if not find_spec("llama_cpp"):
        raise SimplifyError(catalogue.needs_extra("A local teacher", "llm"))
    from lsp_simplify.llm.template import LocalChat

    return LocalChat(gguf, args.jobs or psutil.cpu_count(logical=False) or 1), gguf.name
