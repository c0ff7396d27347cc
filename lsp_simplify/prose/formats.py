"""The formats that can be read. A format's module is imported when a file first needs it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from pkgutil import resolve_name

from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.blocks import BlockReader
from lsp_simplify.prose.syntax import Syntax

__all__ = ["FORMATS", "BlockReader", "Format", "format_named", "format_of"]


@dataclass(frozen=True)
class Format:
    where: str
    """`module:name` of its Syntax in this package; for source code, a Pygments lexer."""
    files: str
    """Suffixes and whole file names."""
    language_ids: str
    line_comment: str = ""
    """Only source code has this."""

    @cached_property
    def syntax(self) -> Syntax:
        if self.line_comment:
            from lsp_simplify.prose import code

            return code.syntax(self.where, self.line_comment)
        syntax: Syntax = resolve_name(f"lsp_simplify.prose.{self.where}")
        return syntax


FORMATS = {
    "markdown": Format(
        "markdown:MARKDOWN",
        ".md .markdown .mdown .mkd .myst .qmd .rmd",
        "markdown gfm myst quarto rmd pandoc",
    ),
    "mdx": Format("markdown:MDX", ".mdx", "mdx markdown.mdx"),
    "text": Format("plain:TEXT", ".txt .text", "text plaintext"),
    "rst": Format("rst:RST", ".rst .rest .rst.txt", "rst restructuredtext"),
    "latex": Format("latex:LATEX", ".tex .ltx .latex", "latex tex plaintex"),
    "html": Format("html:HTML", ".html .htm .xhtml", "html xhtml"),
    "asciidoc": Format("asciidoc:ASCIIDOC", ".adoc .asciidoc", "asciidoc adoc"),
    "org": Format("org:ORG", ".org", "org"),
    "typst": Format("typst:TYPST", ".typ", "typst"),
    "git-commit": Format(
        "commit:COMMIT",
        "commit_editmsg merge_msg squash_msg tag_editmsg",
        "git-commit gitcommit scminput",
    ),
    "notebook": Format("notebook:NOTEBOOK", ".ipynb", "ipynb"),
    "c": Format("c", ".c .h", "c", "//"),
    "cpp": Format("cpp", ".cc .cpp .cxx .hh .hpp", "cpp", "//"),
    "csharp": Format("csharp", ".cs", "csharp cs c-sharp", "//"),
    "go": Format("go", ".go", "go", "//"),
    "haskell": Format("haskell", ".hs", "haskell", "--"),
    "java": Format("java", ".java", "java", "//"),
    "javascript": Format("javascript", ".js .jsx .mjs .cjs", "javascript javascriptreact", "//"),
    "kotlin": Format("kotlin", ".kt .kts", "kotlin", "//"),
    "lua": Format("lua", ".lua", "lua", "--"),
    "python": Format("python", ".py .pyi", "python", "#"),
    "ruby": Format("ruby", ".rb", "ruby", "#"),
    "rust": Format("rust", ".rs", "rust", "//"),
    "shell": Format("bash", ".sh .bash .zsh", "shellscript sh bash zsh", "#"),
    "swift": Format("swift", ".swift", "swift", "//"),
    "toml": Format("toml", ".toml", "toml", "#"),
    "typescript": Format("typescript", ".ts .tsx .mts .cts", "typescript typescriptreact", "//"),
}
_BY_FILE = {file: name for name, format in FORMATS.items() for file in format.files.split()}
_BY_ID = {each: name for name, format in FORMATS.items() for each in format.language_ids.split()}
# These end in .txt, but programs read them.
_NOT_PROSE = ("cmakelists.txt", "requirements.txt", "constraints.txt", "robots.txt")


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise SimplifyError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]


def format_of(path: str, language_id: str = "", comments: bool = False) -> str | None:
    """The name of a file's format; that of source code only if `comments` is true.

    The file's name counts before what the editor calls it, but for `.txt`, which says little,
    and `.ipynb`, which is also in the address of each cell that an editor sends.
    """
    file = PurePath(path.lower())
    if file.name in _NOT_PROSE:
        return None
    keys = file.name, "".join(file.suffixes[-2:]), file.suffix
    by_file = next((_BY_FILE[key] for key in keys if key in _BY_FILE), None)
    by_id = _BY_ID.get(language_id)
    name = by_id or by_file if by_file in ("text", "notebook") else by_file or by_id
    return name if name and (comments or not FORMATS[name].line_comment) else None
