"""Each format, from its source to findings. «…» marks what is flagged, and nothing else is."""

# ruff: noqa: E501 (one case a line)

import json
import subprocess
import sys

import pytest
from support import fixed, words

from lsp_simplify import Checker, Settings, check
from lsp_simplify.prose.formats import BlockReader, format_named, format_of

CASES = {
    "markdown": [
        "```{note}\n:class: we utilize\n\nWe «utilize» it.\n```\n\n```{python}\nwe utilize it\n```",
        ":::{tip}\nWe «utilize» it.\n:::\n\n:::{code-block} c\nwe utilize\n\nwe utilize it\n:::",
        "(utilize)=\n# Title\n\n% We utilize it.\nSee {ref}`we utilize it` and «commence» now.",
        "::: {.callout title='we utilize it'}\nWe «utilize» it [@utilize] {{< a utilize b >}}.\n:::",
        "$$\nwe utilize it\n\nwe utilize it\n$$\n\nWe «utilize» \\(an arduous x\\).",
        "\\begin{align}\nwe utilize it\n\\end{align}\n\nWe «utilize» it.",
        "!!! note\n\n    We «utilize» it.\n\n        we utilize it",
        "{% highlight c %}\nwe utilize\n\nwe utilize it\n{% endhighlight %}\n\nWe «utilize» it.",
        "<blockquote>\n\nWe commence now.\n\n</blockquote>\n\nWe «utilize» it.",
        "> [!info] Title\n> We «utilize» it.",
    ],
    "mdx": [
        "import utilize from './u'\n\n<Tip kind=\"arduous\">We «commence» soon.</Tip>",
        "<Card\n  title='we utilize it'\n  on={() => { we > utilize }}\n>\nWe «utilize» it.\n</Card>",
        "<Tabs>\n  <Tab>\n\n    We «utilize» it.\n\n    ```\n    we utilize it\n    ```\n  </Tab>",
        "<Tab>\n```js\nwe utilize it\n```\n</Tab>\n\n{/* We utilize it.\n\nWe utilize it. */}",
        "export const a = {\n  b: 'we utilize it'\n}\n\nWe «utilize» {a ? 'we utilize' : {b}} now.",
    ],
    "rst": [
        "We «utilize» it\n=============\n\nWe *«utilize»* ``we utilize it`` and :func:`utilize`.",
        "Café 🐙 “``we utilize``” and we «utilize» it::\n\n   we utilize it\n\n   we utilize it",
        ".. note:: We «utilize» it.\n   :class: we utilize\n\n   We «commence» now::\n\n     we utilize",
        ".. code-block:: c\n\n   we utilize it\n\n.. math:: we utilize it\n\n.. we utilize it",
        ".. function:: we utilize it\n\n   We «utilize» it.\n\n   :param utilize: We «commence» now.",
        "We `«utilize» it <https://a.b/utilize>`_, `we utilize it`_ and :ref:`«commence» it <a>`.",
        "He said:\n\n   We shall commence at dawn.\n\n>>> we utilize it\n\n- We «utilize» it.",
        "===  =============\na    we utilize it\n\nb    we utilize it\n===  =============\n\nWe «utilize» it.",
        "+---------------+\n| we utilize it |\n+---------------+",
        ".. list-table::\n\n   * - We «utilize» it.\n     - ``utilize``",
        "Half `typed and **we «utilize» it.\n\n.. note::\n\n.. [",
    ],
    "latex": [
        r"\aside{We «utilize» it.}\label{utilize} $arduous$",
        "\\usepackage[we utilize]{utilize}\n\\newcommand{\\a}[1]{we utilize\n\nwe utilize it}",
        "We «utilize» 5\\% of it. % we utilize it\n\\section*[utilize]{We «commence» now}",
        "\\begin{verbatim}\nwe utilize\n\nwe utilize it\n\\end{verbatim}\nWe «utilize» it.",
        r"\begin{align*} we utilize \end{align*} \[ we utilize \] \verb|we utilize it| {\tt we utilize}",
        r"We \emph{«utilize»} \texttt{we utilize it} \cite[we utilize]{a} \href{a%utilize}{to «commence» it}.",
        "\\begin{quote}\nWe commence.\n\nWe commence now.\n\\end{quote}\n\\item We «utilize» it.",
        r"\foo{utilize} \foo{a=we utilize it} re\-utilize \def\a#1{we utilize it}",
        "Half $typed \\textbf{and \\ref{a\n\nWe «utilize» it.",
    ],
    "html": [
        "<!doctype html><title>We «utilize» it</title><p title='we utilize'>Tom &amp; I «utilize» it",
        "<pre>we utilize\n<p>we utilize it</p></pre><script>we utilize it</script><p>We «utilize» it",
        "<p>We <code>utilize <b>we utilize</b></code> and <a href='/utilize'>«commence»</a> it.</p>",
        "<blockquote>\n<p>We commence.</p>\n<p>We commence.</p>\n</blockquote>\n<p>We «utilize» it.",
        "<!--\n<p>We utilize it.</p>\n--><p translate=no>We utilize it.</p>\\(we utilize x\\)",
        "<p>Half <code>typed</p>\n<p>We «utilize» it. <a href='we utilize",
        "---\ntitle: we utilize it\n---\n<p>We «utilize» {% if we utilize %} it.",
    ],
    "asciidoc": [
        "= We «utilize» it\n:key: we utilize it\n\nWe _«utilize»_ `we utilize` +we utilize+ it.",
        "----\nwe utilize\n\nwe utilize it\n----\n\n[source]\nwe utilize it\n\n we utilize it",
        "Title\n-----\n\nNOTE: We «utilize» it.\n// we utilize it\n\n////\nwe utilize it\n////",
        "We https://a.b/utilize[«utilize» it], <<utilize>>, stem:[we utilize] and kbd:[commence].",
        "____\nWe commence.\n\nWe commence.\n____\n\n====\nWe «utilize» it.\n====",
        "|===\n|We «utilize» it m|we utilize it\n\n|We «commence» now\n|===",
        "utilize::\n\n\tWe «utilize» it.\n\n* We «commence» now.\n\nimage::a.png[we utilize it]",
    ],
    "org": [
        "#+title: We «utilize» it\n#+options: we utilize\n* TODO We «commence» now :utilize:",
        "We /«utilize»/ =we utilize= ~we utilize~ $we utilize$ [[we utilize]] [[a][to «commence» it]].",
        "#+BEGIN_SRC c\nwe utilize\n\nwe utilize it\n#+END_SRC\n: we utilize it\n# we utilize it",
        "* A\n:PROPERTIES:\n:a: we utilize it\n:END:\n- [ ] We «utilize» it.\n| We «commence» now | b |",
        "#+begin_quote\nWe commence.\n\nWe commence.\n#+end_quote\nWe «utilize» it.",
    ],
    "typst": [
        '#import "we utilize": utilize\n#set text(\n  a: "we utilize",\n\n  b: utilize)\nWe «utilize» it.',
        "= We «utilize» it <utilize>\nSee @utilize, `we utilize`, $we utilize$ and #utilize now.",
        '#figure(image("we utilize"), caption: [We «utilize» it.]) We #emph[«commence»] now.',
        "```c\nwe utilize\n\nwe utilize it\n```\n/* a /* b */ we utilize it */ // we utilize it",
        "#quote[We commence now.] See https://a.b//c and «utilize» it.",
        "#let f(x) = {\n  let utilize = 1\n\n  [We «utilize» it.]\n}\n\nHalf $typed, we «commence» now.",
    ],
    "git-commit": [
        "We «utilize» it\n\nWe «commence» now.\n\n    we utilize it\n\nAcked-by: we utilize it\n# We utilize it",
        'Revert "We utilize it"\n# ------------------------ >8 ------------------------\nWe utilize it.',
    ],
    "python": [
        '#!/bin/we utilize\nutilize = "we utilize it"  # We «utilize» it.\n# x = we utilize it',
        'def f():\n    """We «utilize» ``we utilize``.\n\n    >>> we utilize it\n\n    We «commence» now."""',
        'def f():\n    """Go.\n\n    Args:\n        utilize (bool): We «utilize» it.\n    """',
        'a = """\n\n# we utilize it\n\n"""\nrun(\n    """we utilize it"""\n)',
        "# Copyright (c) Ann. We utilize it.\n\n# We «utilize» `we utilize`.\n#\n#     we utilize it",
    ],
    "javascript": [
        "/**\n * We «utilize» it.\n\n * @param {a} utilize We «commence» now.\n * @example\n * we utilize it\n */",
        "a = `\n\n// we utilize it\n\n`; b = '// we utilize it' // We «utilize» it.",
    ],
    "rust": [
        "/// We «utilize» it.\n/// ```\n/// we utilize it\n/// ```\n/* We «commence»\n\n now. */"
    ],
    "go": ["// Utilize it, as we «commence» now.\nfunc Utilize() {}"],
    "c": ["#include <we utilize it>\n/* We «utilize» it. */\n// we(utilize it);"],
    "shell": ["cat <<EOF\n\n# we utilize it\n\nEOF\n# We «utilize» it."],
    "lua": ["--[[ We «utilize» it.\n\n]]\n-- We «commence» now."],
}


def notebook(*cells, **options):
    cells = [{"source": source, "cell_type": kind, "metadata": {}} for kind, source in cells]
    return json.dumps({"cells": cells, "nbformat": 4}, **{"indent": 1, **options})


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("format", "marked"), [(f, case) for f in CASES for case in CASES[f]])
def test_only_prose_is_flagged(format, marked, line_end):
    marked = marked.replace("\n", line_end)
    text = marked.replace("«", "").replace("»", "")
    for finding in reversed(check(text, format, stage="lexicon")):
        text = f"{text[: finding.start]}«{text[finding.start : finding.end]}»{text[finding.end :]}"
    assert text == marked


@pytest.mark.parametrize("options", [{}, {"indent": None, "ensure_ascii": False}])
def test_a_fix_keeps_a_notebook_valid(options):
    def cells(word):
        return notebook(
            ("markdown", ["```\n", "we utilize it\n", "```\n", f'🐙 "Café" staff\t{word} it.']),
            ("code", ["# We utilize it.\n", '{"cell_type": "markdown"}']),
            ("markdown", f"Hi.\nWe {word} it."),
            **options,
        )

    with Checker(Settings(stage="lexicon")) as checker:
        assert fixed(checker, cells("utilize"), "notebook") == cells("use")


def test_a_broken_notebook_is_read_as_far_as_it_goes():
    text = notebook(("markdown", ["We utilize it."]), ("markdown", ["We commence now."]))
    assert words(text[: text.index("commence")], "notebook") == ["utilize"]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("markdown", "# Head\n\nPlain **Label** and “Short name”."),
        ("markdown", "Head\n====\n\nPlain <b>Label</b> and 'Short name'."),
        ("html", '<h2>Head</h2>Plain <span class="guilabel">Label</span> and "Short name".'),
        ("rst", "Head\n====\n\nPlain :guilabel:`Label` and “Short name”."),
        ("latex", "\\section{Head} Plain \\textbf{Label} and ``Short name''."),
        ("asciidoc", '== Head\nPlain btn:[Label] and "`Short name`".'),
        ("org", "* Head\nPlain *Label* and “Short name”."),
        ("typst", '= Head\nPlain *Label* and "Short name".'),
        ("notebook", notebook(("markdown", '# Head\nPlain **Label** and "Short name".'))),
    ],
)
def test_headings_and_labels_are_known(format, text):
    head, body = [s for _, _, spans in BlockReader(format_named(format)).read(text) for s in spans]
    assert (head.text.strip(), head.heading, body.heading) == ("Head", True, False)
    places = {word: body.text.index(word) for word in ("Plain", "Label", "and", "Short")}
    assert [word for word, at in places.items() if body.is_label(at, at + 3)] == ["Label", "Short"]


@pytest.mark.parametrize(
    ("path", "language_id", "comments", "expected"),
    [
        ("a/B.MD", "plaintext", False, "markdown"),
        ("paper.qmd", "", False, "markdown"),
        (".git/COMMIT_EDITMSG", "", False, "git-commit"),
        ("index.rst.txt", "", False, "rst"),
        ("manual.txt", "asciidoc", False, "asciidoc"),
        ("Untitled-1", "latex", False, "latex"),
        ("a.ipynb", "json", False, "notebook"),
        ("a.ipynb", "markdown", False, "markdown"),
        ("a.ipynb", "python", False, None),
        ("a.py", "python", False, None),
        ("a.py", "", True, "python"),
        ("CMakeLists.txt", "", True, None),
    ],
)
def test_format_of(path, language_id, comments, expected):
    assert format_of(path, language_id, comments) == expected


def test_a_parser_is_imported_only_when_used():
    program = (
        "import sys; from lsp_simplify.prose.formats import *;"
        "BlockReader(FORMATS['org']).read('Hi.');"
        "print(*{'tree_sitter', 'pygments', 'pyromark'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""


def test_a_fix_never_outgrows_a_titles_underline():
    [body] = check(
        "We ascertain the facts.", "rst", stage="lexicon", prefer={"ascertain": "look into all"}
    )
    assert body.suggestions[0] == "look into all"
    text = "We ascertain the facts\n======================\n"
    [title] = check(text, "rst", stage="lexicon", prefer={"ascertain": "look into all"})
    assert title.suggestions and max(map(len, title.suggestions)) <= len("ascertain")
