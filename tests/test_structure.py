"""A fix changes the words in its title and nothing else, as parsers that are not ours see it."""

import ast
import json
import re
import shutil
import subprocess
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import require

from lsp_simplify import Checker, Settings
from lsp_simplify.findings import bulk
from lsp_simplify.findings.types import apply_edits
from lsp_simplify.prose.formats import FORMATS

SENTENCES = [
    "It was an arduous climb.",
    "We utilize it in order to win.",
    "In order to win, they will commence at noon.",
    "This one is more arduous than that.",
    "Café 🐙 owners ameliorate it prior to the sale.",
    "Utilize the tool.",
]
# For each format: marks around words, and blocks, in which `@` is a sentence and `~` is what a
# second line of it starts with.
MARKDOWN = (
    "*@*|**@**|~~@~~|`@`|[@](/utilize)|[@]|![@](a.png)|<b>@</b>|@[^1]|@<!-- utilize -->|$@$",
    ["@~", "# @", "@\n===", "- @~  ", "1. a\n\n   @~   ", "> @~> ", "|a|b|\n|-|-|\n|@|c|", "    @"],
)
MARKUP = {
    "markdown": MARKDOWN,
    "mdx": MARKDOWN,
    "git-commit": MARKDOWN,
    "notebook": MARKDOWN,
    "text": ("(@)", ["@~", "  @~  "]),
    "rst": (
        "*@*|**@**|``@``|`@ <https://a.b>`__|`@`_|:emphasis:`@`|:math:`@`",
        [
            "@~",
            "@\n=",
            "- @~  ",
            ".. note:: @~   ",
            "a\n\n   @~   ",
            "| @",
            ":a: @~   ",
            "@::\n\n  b",
        ],
    ),
    "latex": (
        r"\emph{@}|\textbf{@}|{\em @}|\texttt{@}|$@$|\href{a}{@}|\footnote{@}|\label{a}@|\LaTeX\ @",
        ["@~", "@~%\n", r"\section{@}", "\\begin{itemize}\n\\item @~  \n\\end{itemize}"],
    ),
    "html": (
        "<em>@</em>|<b>@</b>|<code>@</code>|<a href='utilize'>@</a>|@<br>|@&nbsp;|@<!-- a -->",
        ["<p>@~</p>", "<h2>@</h2>", "<ul><li>@~ </ul>", "<table><tr><td>@<td>a</table>"],
    ),
    "org": (
        "/@/|*@*|=@=|~@~|[[https://a.b][@]]|[[@]]|@[fn::a]",
        ["@~", "* @", "- @~  ", "| @ | a |", "#+begin_quote\n@~\n#+end_quote", ": @"],
    ),
    "asciidoc": (
        "_@_|*@*|`@`|https://a.b[@]|<<a,@>>|[.a]#@#|@footnote:[a]",
        ["@~", "== @", "@\n-", "* @~", "NOTE: @~", "|===\n|@ |a\n|===", "____\n@~\n____", ".@\nb"],
    ),
    "typst": ('_@_|*@*|`@`|#emph[@]|#link("a")[@]|$@$|@ <a>', ["@~", "= @", "- @~  ", "/ a: @"]),
    "python": ("*@*|`@`", ["# @~# ", "a = 1  # @", 'def f():\n    """@~    """', "b = '@'"]),
    **{
        name: ("*@*|`@`", [f"{mark} @~{mark} ", f"a = 1; {mark} @", 'b = "@";'])
        for name, format in FORMATS.items()
        if (mark := format.line_comment) and name != "python"
    },
}
PANDOC = {"markdown": "commonmark_x", "notebook": "ipynb"}
PANDOC |= {name: name for name in ("rst", "latex", "html", "org")}


def document(format, random):
    marks, blocks = MARKUP[format]
    parts = []
    for block in random.choices(blocks, k=5):
        words = random.choice(SENTENCES).split()
        if random.random() < 0.7:
            first = random.randrange(len(words))
            marked = slice(first, first + random.randint(1, 3))
            words[marked] = [random.choice(marks.split("|")).replace("@", " ".join(words[marked]))]
        indent = re.search(r"~([ >#/%-]*(?:(?<=%)\n)?)", block)
        gaps = [" ", " ", " ", f"\n{indent[1]}" if indent else " "]
        sentence = words[0] + "".join(random.choice(gaps) + word for word in words[1:])
        block = block.replace(indent[0], "") if indent else block
        if block in ("@\n=", "@\n-"):
            block += block[-1] * (len(sentence) - 1)
        parts.append(block.replace("@", sentence))
    text = "\n\n".join(parts) + "\n"
    if format == "notebook":
        cell = {"cell_type": "markdown", "metadata": {}, "source": text.splitlines(True)}
        return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    return text.replace("\n", random.choice(["\n", "\r\n"]))


def words_of(text):
    return set(re.findall(r"\w+", text))


def skeleton(node):
    """Pandoc's tree, less its running text and the anchors that it makes from headings."""
    match node:
        case {"t": "Header", "c": [level, _, contents]}:
            return level, skeleton(contents)
        case dict():
            return {key: skeleton(value) for key, value in node.items()}
        case list():
            words = ("Str", "Space", "SoftBreak")
            return [skeleton(n) for n in node if not (isinstance(n, dict) and n.get("t") in words)]
    return node


def output_of(command, text):
    require(shutil.which(command[0]), f"needs {command[0]}")
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


def structure(format, text):
    if format == "python":
        return re.sub(r"Expr\(value=Constant\(.*?\)\)\]", "", ast.dump(ast.parse(text)))
    if format == "asciidoc":
        page = output_of(["asciidoctor", "--embedded", "-a", "sectids!", "-"], text)
        return re.findall(rb"<code>.*?</code>|<[^>]*>", page, re.DOTALL)
    return skeleton(json.loads(output_of(["pandoc", "-f", PANDOC[format], "-t", "json"], text)))


@pytest.fixture(scope="module")
def lexicon():
    # A word that a document repeats would become its term, unless it is listed as hard.
    hard = ["arduous", "commence", "ameliorate"]
    return Checker(Settings(stage="lexicon", language="en", quotes=True, hard=hard))


@pytest.mark.parametrize("format", MARKUP)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(random=st.randoms(use_true_random=True))
def test_a_fix_changes_only_the_words_in_its_title(lexicon, format, random):
    text = document(format, random)
    for finding in lexicon.check(text, format):
        for choice, substitute in enumerate(finding.substitutes):
            old, new = (words_of(side) for side in substitute.title.split(" → "))
            for start, end, replacement in finding.edits(choice):
                assert words_of(text[start:end]) <= old and words_of(replacement) <= new
            marks = [re.sub(r"[\w\s-]", "", each) for each in (text, finding.apply(text, choice))]
            assert marks[0] == marks[1]


@pytest.mark.parametrize("format", [*PANDOC, "asciidoc", "python"])
@settings(max_examples=15, derandomize=True, deadline=None)
@given(random=st.randoms(use_true_random=True))
def test_fixes_leave_the_structure_as_it_was(lexicon, format, random):
    text = document(format, random)
    findings = [each for each in lexicon.check(text, format) if each.substitutes]
    choices = [(each, random.randrange(len(each.substitutes))) for each in findings]
    fixed = apply_edits(text, bulk.edits_for(choices))
    assert structure(format, fixed) == structure(format, text), fixed


@pytest.mark.parametrize("format", MARKUP)
def test_the_documents_have_something_to_fix(lexicon, format):
    texts = [document(format, Random(seed)) for seed in range(10)]
    assert sum(bool(f.substitutes) for text in texts for f in lexicon.check(text, format)) >= 10


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("markdown", "We ran in order  \nto win."),  # It would take the line break along.
        ("asciidoc", "We utilize it\n-------------\n\nText."),  # It would start a listing.
    ],
)
def test_no_fix_is_offered_that_would_break_the_markup(lexicon, format, text):
    assert not [each for each in lexicon.check(text, format) if each.substitutes]
