"""What holds for every parser, whatever is typed."""

import json
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_simplify.prose.formats import FORMATS, BlockReader, format_named

COMMON = ["word", " word ", "\n", "\n\n", "\r\n", "\r", " ", "   ", "\t", "é", "🐙", "\0", "\ud800"]
COMMON += [*'\\*_`$[]{}()|"', "simplify off", "- "]
MARKDOWN = "```|```{note}\n|:::{a}|:::|$$|% |<A b={|/>|<b>|<!--|-->|{/*|*/}|&amp;|> |# |!!! a\n"
CODE = '#|//|///|/*|*/| * |"""|--|--[[|]]|@param |<<EOF|=begin'
PIECES = {
    "markdown": MARKDOWN,
    "mdx": MARKDOWN,
    "notebook": MARKDOWN,
    "git-commit": MARKDOWN,
    "rst": ".. |.. note:: |::|====|== ==\n|+--+|:a: |:ref:|``|`_|>>> |1. |.. _a:",
    "latex": r"\a|\emph{|\section|\begin{quote}|\end{quote}|\begin{verbatim}|%|\verb|\def|\tt",
    "html": "<p>|</p>|<pre>|</pre>|<b>|<!--|-->|<![|<a b='|>|&amp;|&|<script>|<blockquote>|<title>",
    "asciidoc": "----|====|____|[source]|// |== |a:: |+|link:a[|:a: \\|.|<<a,|>>",
    "org": "#+begin_src|#+end_src|#+begin_quote|# |* |[[a][|]]|=|/|@@comment:|@@|:END:",
    "typst": "#a|#let |#emph[|#(|//|/*|*/|```|= |<a>|@a|;",
    **dict.fromkeys(["python", "c", "javascript", "rust", "ruby", "shell", "lua"], CODE),
}


@pytest.mark.parametrize("format", PIECES)
@settings(max_examples=150, derandomize=True, deadline=None)
@given(data=st.data())
def test_any_text_is_read_and_words_point_at_their_source(format, data):
    pieces = st.sampled_from(COMMON + PIECES[format].split("|"))
    text = "".join(data.draw(st.lists(pieces, min_size=5, max_size=30)))
    if format == "notebook":
        text = json.dumps({"cells": [{"cell_type": "markdown", "source": text.splitlines(True)}]})
    for offset, _, spans in BlockReader(FORMATS[format]).read(text):
        for span in spans:
            if (at := span.text.find("word")) >= 0:
                start, end = span.source_range(at, at + 4)
                assert text[offset + start : offset + end] == "word"
                assert span.offset_at(start) == at
                if insertion := BlockReader(format_named(format)).ignore_here(text, offset + start):
                    reader, (place, new) = BlockReader(FORMATS[format]), insertion
                    reader.read(text[:place] + new + text[place:])
                    assert reader.silenced


def test_deep_indentation_does_not_hang_the_rst_parser():
    # A hang would be in native code, so only another process can be stopped.
    program = "from lsp_simplify.prose import rst; rst.parse(open(0).read())"
    text = "".join(f"{' ' * depth}Word.\n\n" for depth in range(300))
    subprocess.run([sys.executable, "-c", program], input=text.encode(), timeout=30, check=True)


@pytest.mark.parametrize("format", [name for name in PIECES if name != "notebook"])
def test_a_keystroke_parses_one_block(format):
    parsed, syntax = [], FORMATS[format].syntax
    counting = replace(syntax, parse=lambda block: parsed.append(block) or syntax.parse(block))
    reader = BlockReader(SimpleNamespace(syntax=counting))
    start = "<p>" if format == "html" else FORMATS[format].line_comment
    text = "".join(f"{start}Paragraph {number}.\n\n" for number in range(50))
    reader.read(text)
    parsed.clear()
    reader.read(text.replace("Paragraph 25", "Paragraph x25"))
    assert parsed == [f"{start}Paragraph x25.\n\n"]
