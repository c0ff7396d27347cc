"""Japanese: a word runs to the end of its conjugation, and what follows tells which that is."""

import re
from collections.abc import Callable

from sudachipy import Dictionary

from lsp_simplify.grammar.base import Grammar, Mended, Place, Swap, words
from lsp_simplify.prose.spans import OPAQUE
from lsp_simplify.words.tokens import Token, fold

_MOST_PARTS = 4
# All verbs conjugate alike after these, so a word ends at their stem.
_ALIKE = re.compile("(ら?れ|さ?せ|でき)[るれ]")
_OF_A_COMPOUND = re.compile(r"[一-鿿々ァ-ヺー0-9a-z]")
_NEGATIVE = words("ない なかっ なく なけれ ず ぬ")
# What may follow each form that cannot end a phrase. Before anything else it is another word.
_FOLLOWED_BY = {
    "Vmasu": words("ます まし ませ ましょう たい たかっ たく ながら つつ やすい やすく にくい 、"),
    "Vnai": _NEGATIVE,
    "Astem": words("です でしょう"),
    "Aend": words("。 と が から し けど けれど ね よ 」 ） ! ?") | {""},
}
_AFTER_A_NOUN = words("の が を に と だ で です")
_VERBAL = words("する し さ せ すれ すべき す でき 出来 出来る いたし いたす ください られ な 的")


class Japanese(Grammar):
    word_for_or = "、"

    def tokenizer(self) -> Callable[[str], list[Token]]:
        dictionary = Dictionary()
        self._sudachi = dictionary.tokenizer(fields={"pos"})
        self._proper = dictionary.pos_matcher([("名詞", "固有名詞")])
        return self._tokens

    def _tokens(self, sentence: str) -> list[Token]:
        """Sudachi's morphemes, joined into the longest forms that the pack has."""
        parts = []
        for each in self._sudachi.tokenize(sentence.encode(errors="replace").decode()):
            start, end = each.begin(), each.end()
            text = fold(sentence[start:end])
            if stem := _ALIKE.fullmatch(sentence, start, end):
                parts += [Token(stem[1], start, end - 1), Token(text[-1], end - 1, end)]
            elif text.strip():
                parts.append(Token(OPAQUE if self._proper(each) else text, start, end))
        tokens, index = [], 0
        while index < len(parts):
            longest, text, size = parts[index], "", 1
            for count, part in enumerate(parts[index : index + _MOST_PARTS], 1):
                text += part.text
                if not self.pack.begins(text):
                    break
                if count > 1 and (word := self.pack.word(text)) and word.readings:
                    longest, size = Token(text, longest.start, part.end), count
            tokens.append(longest)
            index += size
        return tokens

    def weight(self, tag: str, place: Place) -> float:
        if tag in _FOLLOWED_BY:
            return 20.0 if place.following in _FOLLOWED_BY[tag] else 0.001
        return 0.1 if tag == "Vcan" else 1.0

    def mend(self, swap: Swap) -> Mended | None:
        previous, following, tag = swap.place.previous, swap.place.following, swap.tag
        joined = _OF_A_COMPOUND.match(previous[-1:]) or previous in ("お", "ご")
        if tag == "N":
            joined = joined or _OF_A_COMPOUND.match(following) or following in _VERBAL
        wrong = (
            following not in _FOLLOWED_BY.get(tag, {following})
            or (tag == "Vnai" and following in ("ず", "ぬ") and swap.text.endswith("し"))
            # `困難である` has no counterpart with an adjective in い.
            or (swap.text.endswith("くて") and following[:1] in "あはもしなご")
            or (tag in ("R", "X") and following in _AFTER_A_NOUN)
            or (tag == "Aattr" and following in _FOLLOWED_BY["Aend"])
        )
        return None if joined or wrong else ([], swap.text)
