"""Comments that switch findings off, and the edit that writes one."""

import json

import pytest
from support import words

from lsp_simplify.prose.formats import BlockReader, format_named

COMMENTS = {
    "markdown": "<!-- {} -->",
    "mdx": "{{/* {} */}}",
    "html": "<p><!-- {} -->",
    "rst": ".. {}",
    "latex": "% {}",
    "asciidoc": "// {}",
    "org": "# {}",
    "typst": "// {}",
    "git-commit": "# {}",
}
PARAGRAPHS = "{off}\n\nWe utilize it.\n\n{on}\n\nWe commence now.\n\n{ignore}\n\nWe utilize it.\n\n"


@pytest.mark.parametrize(("format", "comment"), [*COMMENTS.items(), ("markdown", "% {}")])
def test_off_on_and_ignore(format, comment):
    kinds = {kind: comment.format(f"simplify {kind}") for kind in ("off", "on", "ignore")}
    text = PARAGRAPHS.format(**kinds) + "<p>" * (format == "html") + "We ameliorate it."
    assert words(text, format) == ["commence", "ameliorate"]


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("markdown", "An arduous day. <!-- simplify ignore -->", []),
        (
            "markdown",
            "We utilize it. <!-- simplify ignore: a quote -->\nWe commence.",
            ["commence"],
        ),
        (
            "markdown",
            "We <!-- simplify off -->utilize<!-- simplify on --> and commence.",
            ["commence"],
        ),
        ("markdown", "<!-- simplify off -->\n\nWe utilize it.\n\nWe utilize it.", []),
        ("markdown", "<!-- simplify on the next pass -->\n\nWe utilize it.", ["utilize"]),
        ("python", "# simplify off\n# We utilize it.\n# simplify on\n# We commence.", ["commence"]),
        ("c", "/* simplify ignore */\n// We utilize it.\n\n// We commence now.", ["commence"]),
    ],
)
def test_what_a_directive_covers(format, text, expected):
    assert words(text, format) == expected


@pytest.mark.parametrize(
    ("format", "code"),
    [
        ("markdown", "`<!-- simplify off -->`\n\n```\n\n<!-- simplify off -->\n```"),
        ("html", "<script><!-- simplify off --></script>"),
        ("rst", "::\n\n   .. simplify off"),
        ("latex", "\\begin{verbatim}\n\n% simplify off\n\\end{verbatim}"),
        ("asciidoc", "----\n\n// simplify off\n----"),
        ("org", "#+begin_src sh\n\n# simplify off\n#+end_src"),
        ("typst", "`// simplify off`"),
    ],
)
def test_a_directive_in_code_is_not_one(format, code):
    assert words(f"{code}\n\nWe utilize it.", format) == ["utilize"]


# ⟦…⟧ is what goes in, for the word `utilize`.
IGNORED = [
    ("markdown", "We utilize it.⟦ <!-- simplify ignore -->⟧  \nWe commence now."),
    ("markdown", "⟦<!-- simplify ignore -->\n⟧# We utilize it\nWe commence now."),
    ("markdown", "| a |\n|---|\n| We utilize it⟦ <!-- simplify ignore -->⟧ |\n| We commence |"),
    ("markdown", "We utilize⟦<!-- simplify ignore -->⟧ `a\nb` and commence now."),
    ("mdx", "We utilize it.⟦ {/* simplify ignore */}⟧\nWe commence now."),
    ("html", "<p>We utilize⟦<!-- simplify ignore -->⟧ <a\nhref=b>it</a> and commence now."),
    ("latex", "We utilize it.⟦ % simplify ignore⟧\nWe commence now."),
    ("latex", "We utilize it.% why⟦ % simplify ignore⟧\n We commence now."),
    ("typst", "⟦// simplify ignore\n⟧= We utilize it\nWe commence now."),
    ("typst", "We utilize it.⟦ // simplify ignore⟧\nWe commence now."),
    ("org", "| We utilize it⟦ @@comment:simplify ignore@@⟧ |\n| We commence now |"),
    ("org", "⟦# simplify ignore\n⟧* We utilize it\nWe commence now."),
    ("asciidoc", "* We commence now.⟦\n// simplify ignore⟧\n\n* We utilize it."),
    ("asciidoc", "We commence now.\n⟦// simplify ignore\n⟧We utilize it."),
    ("rst", "⟦.. simplify ignore\n\n⟧**Now** we\nutilize it.\n\nWe commence now."),
    ("rst", "- We commence now.\n- ⟦.. simplify ignore\n\n  ⟧We utilize it."),
    (
        "rst",
        "⟦.. simplify ignore\n\n⟧.. _a:\n\n==========\nWe utilize\n==========\n\nWe commence.",
    ),
    ("git-commit", "We commence now\n\n⟦# simplify ignore\n⟧We utilize it."),
    ("python", "# We utilize it.⟦  # simplify ignore⟧\n# We commence now."),
    ("python", '"""We utilize it.\n\nYes.\n"""⟦  # simplify ignore⟧\n# We commence now.'),
    ("rust", "/// We utilize it.⟦ <!-- simplify ignore -->⟧\n/// We commence now."),
    ("java", "/**\n * We utilize it.\n */⟦  // simplify ignore⟧\n\n// We commence now."),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("format", "marked"), IGNORED)
def test_ignore_here(format, marked, line_end):
    before, new, after = marked.replace("\n", line_end).replace("⟧", "⟦").split("⟦")
    text = before + after
    assert BlockReader(format_named(format)).ignore_here(text, text.index("utilize")) == (
        len(before),
        new,
    )
    assert words(before + new + after, format) == ["commence"]


@pytest.mark.parametrize("first", ["We utilize it.\n", "# We utilize it\n"])
def test_ignore_here_keeps_a_notebook_valid(first):
    cell = {"cell_type": "markdown", "source": [first, "We commence now."]}
    text = json.dumps({"cells": [cell]}, indent=1)
    at, new = BlockReader(format_named("notebook")).ignore_here(text, text.index("utilize"))
    text = text[:at] + new + text[at:]
    assert "<!-- simplify ignore -->" in json.loads(text)["cells"][0]["source"][0]
    assert words(text, "notebook") == ["commence"]


def test_plain_text_has_no_comments():
    assert BlockReader(format_named("text")).ignore_here("We utilize it.", 3) is None
