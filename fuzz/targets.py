"""What must hold for any input. Each target takes a text, and has pieces that it reacts to."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from lsp_simplify import paths
from lsp_simplify.config.resolver import Resolver
from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation.rows import read_rows, task_of
from lsp_simplify.llm import chat, prompt
from lsp_simplify.prose.blocks import BlockReader
from lsp_simplify.prose.declared import declared_language
from lsp_simplify.prose.files import read_file
from lsp_simplify.prose.formats import FORMATS
from lsp_simplify.training.rows import read_rated
from lsp_simplify.training.synthesis import replies
from lsp_simplify.words.pack import Pack, load_pack, seal_pack

_SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(_SCRATCH.name)
os.environ["LSP_SIMPLIFY_CONFIG"] = os.environ["LSP_SIMPLIFY_HOME"] = str(FOLDER / "user")


class Target(NamedTuple):
    check: Callable[[str], None]
    pieces: list[str]


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def saved(name: str, text: str) -> Path:
    (FOLDER / name).write_bytes(as_bytes(text))
    return FOLDER / name


def prose(format: str, text: str) -> None:
    """Each `word` points at its source, and no source is read twice."""
    reader, seen = BlockReader(FORMATS[format]), set()
    declared_language(text, format)
    for offset, _, spans in reader.read(text):
        for span in spans:
            at = -1
            while (at := span.text.find("word", at + 1)) >= 0:
                start, end = (offset + each for each in span.source_range(at, at + 4))
                assert 0 <= start < end <= len(text) and start not in seen
                # Markup may stand between its letters, and an entity may stand for one.
                assert text[start:end] == "word" or end - start > 4
                assert text[start] in "w&\\" and span.offset_at(start - offset) == at
                seen.add(start)
    if seen and (insertion := reader.ignore_here(text, min(seen))):
        place, new = insertion
        reader.read(text[:place] + new + text[place:])
        assert reader.silenced


def notebook_cell(text: str) -> None:
    cell = {"cell_type": "markdown", "source": text.splitlines(True)}
    prose("notebook", json.dumps({"cells": [cell]}))


def model_output(text: str) -> None:
    votes = chat.count_votes([text], "word")
    assert len(votes) <= prompt.MAX_ALTERNATIVES
    for word in votes:
        assert word == word.strip() and not set(word) & set("<>[]*_`\\\n\t,")
    if prompt.is_finished(text):
        assert prompt.parse_alternatives(text + "more, ") == prompt.parse_alternatives(text)
    asked = prompt.with_analysis(prompt.score_prompt(text, text[5:12]), text)
    assert asked.count("<") == 7 and "\n" not in asked and asked.encode()


def teacher_reply(text: str) -> None:
    for line in replies.lines_of(text)[:3]:
        replies.is_sentence(line, "en")
    assert set(replies.ranking_of(text, ["word", "a"]) or ()) <= {"word", "a"}
    if label := replies.label_of(text, "word"):
        assert 1 <= label.score <= 5 and all(map(prompt.is_plain, label.alternatives))
        label.analysis.encode()


def encoding(text: str) -> None:
    """A file that is read is written back to the byte."""
    with suppress(SimplifyError):
        read, found = read_file(saved("text", text))
        assert found.encode(read, "it") == as_bytes(text)


def benchmark(text: str) -> None:
    path = str(saved("gold.tsv", text))
    with suppress(SimplifyError):
        for task in ("ls", task_of(path)):
            assert all(row.context and row.target for row in read_rows(path, task))


def rated_rows(text: str) -> None:
    try:
        rows = read_rated(saved("rows.tsv", text))
    except SimplifyError:
        return
    assert all(row.word.strip() and row.held_out in (True, False) for row in rows)
    again = read_rated(saved("rows.tsv", "".join(row.line() for row in rows)))
    assert [(r.word.split(), r.score) for r in again] == [(r.word.split(), r.score) for r in rows]


def config(text: str) -> None:
    """As the server reads it: mistakes are told, and never raised."""
    saved("simplify.toml", text)
    saved("simplify-words.txt", text)
    hash(Resolver(complain=lambda _: None).resolve(FOLDER / "a.md").settings)


@cache
def _pack_files() -> list[Path]:
    seal_pack(folder := shutil.copytree(paths.PACKS / "en", FOLDER / "en"))
    return sorted(file for file in folder.iterdir() if file.name != "LICENSE.txt")


def pack(text: str) -> None:
    """The first characters choose a file and a place, and the rest is written there."""
    data, files = as_bytes(text).ljust(5), _pack_files()
    with files[data[0] % len(files)].open("r+b", buffering=0) as file:
        at = int.from_bytes(data[1:4], "little") % file.seek(0, os.SEEK_END)
        old = os.pread(file.fileno(), len(data) - 4, at)
        os.pwrite(file.fileno(), data[4:][: len(old)], at)
        try:
            with suppress(SimplifyError):
                assert _sample(Pack(FOLDER / "en")) == _sample(load_pack("en"))
        finally:
            os.pwrite(file.fileno(), old, at)


def _sample(pack: Pack) -> object:
    entry = (word := pack.word("utilized")).readings[0].entry
    return (
        word,
        pack.entry(entry),
        pack.candidates(entry),
        pack.definitions(entry),
        pack.guess("qq"),
    )


def pieces(own: str) -> list[str]:
    common = ["word", " word ", "a", "1", "\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", "é", "🐙"]
    return [*common, *"\\*_`$[]{}()<>|\"'-=+.,:#\0", "simplify off", *own.split("¦")]


_MARKDOWN = (
    "```¦```{note}\n¦:::{a}¦:::¦$$¦% ¦<A b={¦/>¦<b>¦<code>¦<!--¦-->¦{/*¦*/}¦&amp;¦&#119;¦> ¦- ¦# "
    "¦!!! a\n¦---\n¦{{¦{%¦{% raw %}¦\\(¦\\begin{a}¦import ¦](a)¦[^a]: ¦[[¦|-|\n"
    "¦<!-- simplify ignore -->"
)
_MARKUP = {
    "text": "\f",
    "markdown": _MARKDOWN,
    "mdx": _MARKDOWN,
    "git-commit": _MARKDOWN + "¦Signed-off-by: ¦diff --git ¦A-",
    "notebook": '{"cells":[{¦"cell_type":"markdown",¦"source":¦["¦"]¦}]}¦\\n¦\\u0077¦\\ud83d¦\\u',
    "rst": ".. ¦.. note:: ¦::¦====¦== ==\n¦+--+¦:a: ¦:ref:¦``¦`_¦>>> ¦1. ¦- ¦.. _a:¦--a ¦| ",
    "latex": r"\a¦\emph{¦\section¦\begin{¦\begin{quote}¦\end{quote}¦\begin{verbatim}¦%¦\verb¦\def"
    r"¦\tt¦\(¦\[¦\url{¦\item¦\href¦\lstinline[¦\a{b c ¦&",
    "html": "<p>¦</p>¦<pre>¦</pre>¦<b>¦<!--¦-->¦<![¦<a b='¦<a ¦&amp;¦&#¦&¦<script>¦<blockquote>"
    "¦<title>¦<i lang=a>¦{{¦{%¦$$¦\\(¦<?¦<html ",
    "asciidoc": "----¦====¦____¦[source]¦// ¦== ¦a:: ¦link:a[¦:a: \\¦<<a,¦>>¦|===\n¦footnote:[¦* ",
    "org": "#+begin_src¦#+end_src¦#+begin_quote¦# ¦* ¦[[a][¦]]¦/¦~¦@@comment:¦@@¦:END:¦:logbook:"
    "¦src_a¦\\begin{a}¦[fn::¦\\a",
    "typst": "#a¦#let ¦#emph[¦#(¦//¦/*¦*/¦```¦= ¦<a>¦@a¦;¦@¦\\u{¦#set text(",
}
_CODE = '# ¦// ¦///¦/*¦*/¦ * ¦"""¦-- ¦--[[¦]]¦{-¦@param ¦@example¦<<EOF¦=begin¦;¦x = ¦def a():\n'
TARGETS = {
    name: Target(partial(prose, name), pieces(_MARKUP.get(name, _CODE))) for name in FORMATS
} | {
    "notebook-cell": Target(notebook_cell, pieces(_MARKDOWN)),
    "model-output": Target(model_output, pieces(", ¦</¦<score>¦\u200d¦·¦İ¦\u0301¦’")),
    "teacher-reply": Target(
        teacher_reply,
        pieces('<think>¦</think>¦1. ¦**¦{"score":3,¦"alternatives":["a"],¦"analysis":"b"}¦\\ud800'),
    ),
    "encoding": Target(
        encoding, pieces("\ufeff¦\udcff\udcfe¦\udcfe\udcff¦\udce9¦\udc82\udca0¦\x1b[")
    ),
    "pack": Target(pack, pieces("\udcff¦null")),
    "benchmark": Target(benchmark, pieces("en_1\tenglish\t¦sentence\ttoken¦\tcorpus¦0.5¦nan")),
    "rated-rows": Target(rated_rows, pieces("A [word].\t3¦\t3¦\ta,b¦# ¦[a]")),
    "config": Target(
        config,
        pieces(
            "level=¦language=¦stage=¦model=¦allow=¦hard=¦prefer=¦prefer.a=¦exclude=¦word_lists="
            '¦paths=¦[[overrides]]\n¦overrides=¦[tool.lsp-simplify]\n¦true\n¦["a"]\n¦"a:general-1"\n'
            '¦["¦"]\n¦\\u0000¦{}\n¦[]\n¦**/¦!¦2020-01-01'
        ),
    ),
}
