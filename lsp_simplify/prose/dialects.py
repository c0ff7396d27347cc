"""What MDX, MyST, Quarto and MkDocs add to Markdown. CommonMark takes all of it for text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Sphinx directives whose body is prose. Any other may hold code, so its body is left alone.
PROSE_DIRECTIVES = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|todo|warning"
    r"|version-?(?:added|changed|removed)|deprecated(?:-removed)?|impl-detail|availability"
    r"|topic|sidebar|margin|aside|container|compound|only|ifconfig|rubric|centered|hlist"
    r"|epigraph|highlights|pull-quote|figure|table|list-table|glossary|exercise|solution"
    r"|card|dropdown|toggle|grid(?:-item(?:-card)?)?|(?:group-)?tabs?|tab-(?:set|item)|prf:\w+"
    r"|(?:c|cpp|js|py|rst|http):\w+|function|class|(?:class|static|abstract)?method|attribute"
    r"|data|exception|decorator|property|describe|object|option|cmdoption|envvar|confval"
)
CALLOUT = re.compile(r">[ \t]*\[!\w+\]")
ADMONITION = re.compile(r"(?:!!!|\?\?\?\+?|===) [\w\"]")

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_JSX = (
    rf"</?[A-Za-z][\w.]*(?:\s+(?:[\w:-]+(?:=(?:\"[^\"]*\"|'[^']*'|{_BRACES}))?|{_BRACES}))*\s*/?>"
)
JSX_LINES = re.compile(rf"(?:\s*(?!<(?:pre|code|script|style)\b){_JSX})+")

_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\r?\n))*"
_LINE_START = re.compile(
    r"(?P<comment>%[^\r\n]*)"
    r"|(?P<fence>:{3,})[ \t]*\{(?P<directive>[\w:-]+)\}[^\r\n]*"
    r"|(?P<maths>\$\$|\\begin\{\w+\*?\})"
    r"|:{3,}[^\r\n]*|(?:!!!|\?\?\?\+?|===) [\w\"][^\r\n]*|:[\w-]+:(?=\s)[^\r\n]*|\([\w:.-]+\)="
    r"|(?:import\s++(?:[^\n]*?\bfrom\s+)?['\"]|import\s+\{"
    r"|export\s+(?:const|let|default|function|\{)"
    rf"|\+[-=]{{3,}}[-=+:]*\+){_PARAGRAPH}"  # A fix in a grid table would put it out of line.
)
_IN_LINE = (
    r"(?P<code>\{(?:%-?|\{[<%])\s*(?P<name>highlight|raw|comment|code)\b)"
    r"|\{\{.{0,500}?\}\}|\{%.{0,500}?%\}"
    r"|(?<=\\)\(.{0,500}?\\\)|(?<=\\)\[\s.{0,2000}?\\\]"
)
# Here an open comment is only text, so the search for its end stops where the next one starts.
_MARKDOWN = re.compile(
    rf"(?P<comment>\{{/\*(?:(?!\{{/\*).)*?\*/\}})|{_IN_LINE}|(?=<[A-Z]){_JSX}", re.DOTALL
)
_MDX = re.compile(
    rf"(?P<comment>\{{/\*.*?\*/\}})|{_IN_LINE}|{_JSX}|{_BRACES}|(?P<open>\{{/\*.*)", re.DOTALL
)
_MAY_START = re.compile(r"[{<]|(?<=\\)[(\[]")


class Markup(NamedTuple):
    kind: str  # "inline", "block", "comment", or "open" for a block that has not ended.
    start: int
    end: int


def holds_prose(info: str) -> bool:
    """Whether a fence with this info string is a MyST directive such as `{note}`."""
    return info[:1] == "{" and bool(PROSE_DIRECTIVES.fullmatch(info[1:].partition("}")[0]))


def markup_in(source: str, start: int, end: int, mdx: bool) -> Iterator[Markup]:
    """The markup that begins in a stretch of text. It may go on past the stretch's end."""
    if start < end and (markup := _at_line_start(source, start)):
        yield markup
        start = markup.end
    while found := _MAY_START.search(source, start, end):
        start = found.end()
        if match := (_MDX if mdx else _MARKDOWN).match(source, found.start()):
            if match["code"]:
                markup = _until(rf"(?:end|/){match['name']}\b[^}}]*\}}+", source, *match.span())
            else:
                markup = Markup(match.lastgroup or "inline", *match.span())
            yield markup
            start = markup.end


def _at_line_start(source: str, start: int) -> Markup | None:
    start -= source[start - 1 : start] == "\\"
    if not (match := _LINE_START.match(source, start)):
        return None
    if source[source.rfind("\n", 0, start) + 1 : start].strip(" \t>"):
        return None
    if match["maths"]:
        closing = match["maths"].replace("begin", "end")
        return _until(re.escape(closing), source, *match.span())
    if match["fence"] and not PROSE_DIRECTIVES.fullmatch(match["directive"]):
        return _until(rf"\n[ \t>]*{match['fence']}", source, *match.span())
    return Markup("comment" if match["comment"] else "block", *match.span())


def _until(closing: str, source: str, start: int, after: int) -> Markup:
    found = re.compile(closing).search(source, after)
    return Markup("block", start, found.end()) if found else Markup("open", start, len(source))
