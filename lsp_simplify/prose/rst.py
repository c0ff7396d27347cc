"""reStructuredText and Sphinx, through tree-sitter-rst."""

import re
from collections.abc import Iterator

import tree_sitter_rst
from tree_sitter import Language, Node, Parser

from lsp_simplify.limits import check_depth
from lsp_simplify.prose.builder import Parsed, SpanBuilder, dedented
from lsp_simplify.prose.dialects import PROSE_DIRECTIVES
from lsp_simplify.prose.directives import IGNORE, line_around
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.prose.syntax import Insertion, Syntax, blank_out, lines

_LANGUAGE = Language(tree_sitter_rst.language())
_NOT_ASCII = re.compile(r"[^\x01-\x7f]")
# The grammar takes tables for paragraphs. A fix would put their columns out of line.
_TABLE = re.compile(
    r"^[ \t]*\+[-=]{2,}[-=+]*\+[ \t]*\r?(?:\n[ \t]*[+|][^\n]*)+"
    r"|^[ \t]*=+(?: +=+)+[ \t]*\r?\n(?:.*?^[ \t]*=+(?: +=+)+[ \t]*\r?$(?!\n[ \t]*\S)|(?P<open>.*))",
    re.MULTILINE | re.DOTALL,
)
# It never returns from 100 levels of indentation, and takes the square of a run of blank lines.
_TOO_DEEP = re.compile(r"(?<![^\r\n])(?:[^\S\r\n]{80}|(?=[^\S\r\n]*\t)[^\S\r\n]{10})[^\r\n]*")
_LONG_GAP = re.compile(r"(?<=\n)(?:[^\S\n]*+\n){20,}+")
# It looks for an address at each word of a run with no spaces, such as an embedded image.
_LONG_RUN = re.compile(r"(?<!\S)(\S{20})(\S{960,})(?=\S{20})")
_TEXT = {"paragraph", "title", "term", "line", "attribution"}
_CONTAINERS = {"document", "section", "body", "list_item", "definition", "field_body", "ERROR"}
_CONTAINERS |= {"bullet_list", "enumerated_list", "definition_list", "field_list", "line_block"}
_CONTAINERS |= {"footnote", "citation"}
_TITLED = re.compile(r"(?::(?:ref|doc|term|numref|download|any):)?`([^<`]+?)\s+<[^<>]+>`_{0,2}")
_ROLE = re.compile(r":(guilabel|menuselection|strong|emphasis|dfn):`([^`]+)`")
_DIRECTIVE = re.compile(r"\.\.\s+([\w:.+-]+?) ?::[ \t]*")
_OPTION = re.compile(r"^[ \t]+:[\w-]+:(?!\S)[^\n]*", re.MULTILINE)
_HEAD = re.compile(r"[^\n]*(?:\n[ \t]*\S[^\n]*)*")
# In these the text may start on the directive's own line.
_STARTS_AT_ONCE = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|todo|warning"
    r"|impl-detail|topic|sidebar|rubric|centered|version\w+|deprecated"
)
_NAME_FIELD = re.compile(r":(?:r?type|vartype|meta)\b|:[^:]+:\s*\S*\s*\Z")
_OPTION_NAMES = re.compile(r"--?\w\S*(?:,? \S+)*(?:  +|\s*\n)")
# These apply to whatever comes next, so nothing may come between.
_ATTACHED = re.compile(
    r"(?:^[ \t]*\.\. (?:_[^\n]+:|(?:rst-)?class:: [^\n]+)\s*\n)+\Z", re.MULTILINE
)
_MARKERS = re.compile(
    r"[ \t]*(?P<bullets>(?:[-*+•] +|\(?(?:\d+|#|[a-z])[.)] +)*)(?P<field>:[^:`\n]+: +)?"
)
_ADORNMENT = re.compile(r"([^\w\s])\1+")


def parse(block: str, depth: int = 0) -> Parsed:
    check_depth(depth)
    builder = SpanBuilder(block)
    whole = not any(table["open"] is not None for table in _TABLE.finditer(block))
    # One byte for each character, so that the parser's offsets are ours.
    plain = blank_out(_TOO_DEEP, blank_out(_TABLE, _NOT_ASCII.sub(_stand_in, block)))
    plain = _LONG_GAP.sub(lambda gap: "\n".rjust(len(gap[0])), plain)
    plain = _LONG_RUN.sub(lambda run: run[1] + "x" * len(run[2]), plain)
    stack = [(Parser(_LANGUAGE).parse(plain.encode() + b"\n").root_node, False)]
    while stack:
        node, builder.quoted = stack.pop()
        kind, start, end = node.type, node.start_byte, node.end_byte
        if kind in _TEXT:
            _read_text(builder, node)
        elif kind == "comment":
            builder.comment(start, start + len(block[start:end].rstrip()))
        elif kind == "directive":
            _read_directive(builder, start, end, depth)
        elif kind in _CONTAINERS or kind == "block_quote":
            quoted = builder.quoted or kind == "block_quote"
            stack += [(child, quoted) for child in reversed(node.children)]
        elif kind == "field" and not _NAME_FIELD.match(block, start, end):
            stack.append((node.children[-1], builder.quoted))
    return builder.parsed(whole and not _ATTACHED.search(block[-300:]))


def _stand_in(character: re.Match[str]) -> str:
    return "x" if character[0].isalnum() else "-" if character[0] in "•–—" else "'"


def _read_text(builder: SpanBuilder, node: Node) -> None:
    source, at = builder.source, node.start_byte
    if node.type == "term" and len(source[at : node.end_byte].split()) == 1:
        return  # It is mostly a name in code.
    builder.heading = node.type in ("title", "term")  # Links point at both.
    builder.underlined = node.type == "title"
    if option := _OPTION_NAMES.match(source, at, node.end_byte):
        at = option.end()
    for child in node.named_children:
        start, end = child.start_byte, child.end_byte
        if start < at:
            continue
        builder.copy(at, start)
        at = end
        if child.type in ("emphasis", "strong"):
            builder.label = child.type == "strong"
            builder.copy(start + 1 + builder.label, end - 1 - builder.label)
        elif titled := _TITLED.fullmatch(source, start, end):
            builder.copy(*titled.span(1))
        elif role := _ROLE.fullmatch(source, start, end):
            builder.label = role[1] not in ("emphasis", "dfn")
            builder.copy(*role.span(2))
        elif child.type == "literal_block":
            break
        else:
            builder.opaque(start)
        builder.label = False
    else:
        builder.copy(at, node.end_byte)
    builder.finish()


def _read_directive(builder: SpanBuilder, start: int, end: int, depth: int) -> None:
    """The grammar leaves a directive's body unparsed."""
    marker = _DIRECTIVE.match(builder.source, start, end)
    if not marker or not PROSE_DIRECTIVES.fullmatch(name := marker[1]):
        return
    head = _HEAD.match(builder.source, marker.end(), end)
    at, body = marker.end(), head.end() if head else end
    first = builder.source[at:body] if _STARTS_AT_ONCE.fullmatch(name) else ""
    text = blank_out(_OPTION, first).ljust(body - at) + builder.source[body:end]
    inner = dedented([(line + "\n", at + offset) for offset, line in lines(text)], hanging=True)
    builder.quoted |= name in ("epigraph", "pull-quote")
    builder.embed(inner, parse(inner.text, depth + 1))


def _ignores(block: str, offset: int, span: ProseSpan) -> Iterator[Insertion]:
    """There are no comments inside a line, so the comment goes before the paragraph."""
    start, end = line_around(block, span.sources[0])
    above = block[:start].splitlines()[-1] if start else ""
    if span.heading and _ADORNMENT.fullmatch(above.strip()):
        start, end = line_around(block, start - 2)
        above = ""
    if not (markers := _MARKERS.match(block, start, end)):
        return
    indent = " " * len(markers[0])
    if markers["field"]:  # The lines below, if there are any, set its body's indentation.
        below = re.compile(r"\s*\n([ \t]*)").match(block, end)
        deeper = below and len(below[1]) > markers.start("field") - start
        indent = below[1] if below and deeper else indent
    elif not markers["bullets"]:
        if above.strip() and above.startswith(indent) and not _ADORNMENT.fullmatch(above.strip()):
            return  # In the middle of a definition list or a line block.
        if attached := _ATTACHED.search(block, max(start - 300, 0), start):
            yield attached.start(), f"{indent}.. {IGNORE}\n\n"
            return
    yield markers.end(), f".. {IGNORE}\n\n{indent}"


RST = Syntax(parse, _ignores)
