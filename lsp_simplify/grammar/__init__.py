"""Each language's rules for keeping a swap grammatical. A language's module loads on first use."""

from functools import cache
from pkgutil import resolve_name

from lsp_simplify.grammar.base import Grammar
from lsp_simplify.words.languages import LANGUAGES
from lsp_simplify.words.pack import Pack


@cache
def load_grammar(pack: Pack) -> Grammar:
    name = LANGUAGES[pack.about["language"]]
    grammar: Grammar = resolve_name(f"{__name__}.{name.lower()}:{name}")(pack)
    return grammar
