"""Sinhala. Its words are listed form by form, each with substitutes in the same form."""

from lsp_simplify.grammar.base import Grammar


class Sinhala(Grammar):
    word_for_or = "හෝ"
