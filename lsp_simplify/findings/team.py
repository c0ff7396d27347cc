"""A team's own words: those that are always hard, and the swaps that it prefers for them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from lsp_simplify.findings.forms import TAGS, inflect, listed_forms
from lsp_simplify.findings.marks import Case, Rule
from lsp_simplify.prose.spans import OPAQUE
from lsp_simplify.settings import Settings
from lsp_simplify.stages.lexicon import Lexicon, Spot
from lsp_simplify.stages.options import Option
from lsp_simplify.words.pack import Entry
from lsp_simplify.words.tokens import fold

_PUNCTUATION = "(),.;:!?\"'"


class TeamWords:
    def __init__(self, lexicon: Lexicon, settings: Settings) -> None:
        self._lexicon = lexicon
        self._swaps = {" ".join(key.split()): () for key in sorted(settings.hard)} | {
            " ".join(key.split()): tuple(texts) for key, texts in settings.prefer.items()
        }
        # For each form, its entry and the tags that it can stand for. "" is the form as written.
        self._forms: dict[str, tuple[str, list[str]]] = {fold(k): (k, [""]) for k in self._swaps}
        patterns = set(map(_pattern, self._swaps))
        for key in self._swaps:
            for tag, form in self._inflections(key):
                self._forms.setdefault(fold(form), (key, []))[1].append(tag)
                patterns.add(_pattern(form))
        longest_first = "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)"
        # Japanese has no spaces, so there only the tokens tell where a word ends.
        whole = "{}" if lexicon.language == "ja" else r"(?<!\w)(?:{})(?!\w)"
        self._pattern = re.compile(whole.format(longest_first))

    def cases(self, sentence: str, spots: list[Spot]) -> list[Case]:
        """For the lexicon's spots and the team's words, in order. The team's come first."""
        matches = self._pattern.finditer(sentence) if self._swaps else ()
        own = [case for match in matches if (case := self._case(sentence, *match.span()))]
        others = [
            Case(spot)
            for spot in spots
            if not any(case.spot.start < spot.end and spot.start < case.spot.end for case in own)
        ]
        return sorted(own + others, key=lambda case: case.spot.start) if own else others

    def _inflections(self, key: str) -> Iterator[tuple[str, str]]:
        pack = self._lexicon.pack
        listed = listed_forms(pack, key)
        if self._lexicon.grammar.cautious:
            yield from listed_forms(pack, fold(key)).items()
            return
        for tag in TAGS:
            form = inflect(pack, key, tag)
            word = pack.word(form)
            if tag == "NNS" and form == key:
                continue  # A mass noun, whose substitute may well have a plural.
            # A made-up form may be some other word: `news` is no plural of `new`.
            if tag in listed or not (tag.startswith("JJ") or (word and word.readings)):
                yield tag, form

    def _case(self, sentence: str, start: int, end: int) -> Case | None:
        lexicon, text = self._lexicon, " ".join(sentence[start:end].split())
        key, tags = self._forms.get(fold(text), ("", []))
        if not key or text in self._swaps[key] or not self._stands_alone(sentence, start, end):
            return None
        spot = model = lexicon.spot(sentence, start, end)
        if key != key.lower() and not (sentence.isupper() or lexicon.grammar.capital_nouns):
            # The capitals of `ASAP` are its own, and must not pass to its substitute.
            plain = sentence[start:end].lower()
            plain = plain if spot.before else plain.capitalize()
            model = replace(spot, sentence=sentence[:start] + plain + sentence[end:])
        elif spot.is_name and not (spot.in_title or sentence.isupper()):
            return None
        if spot.entry and "" not in tags and spot.entry.lemma not in (fold(key), spot.word.text):
            return None  # `saw` from `see`, where the entry is the tool.
        # With nothing before it, `Set the time` is an order, not a past tense.
        tag = "" if "" in tags and not spot.before else lexicon.tag_among(spot, tags)
        options = [self._option(spot, swap, tag) for swap in self._swaps[key]]
        fitting = [each for each in options if each and lexicon.grammar.fits(each.swap(spot))]
        return Case(spot, rule=Rule(fold(key), model, fitting))

    def _stands_alone(self, sentence: str, start: int, end: int) -> bool:
        """False inside a compound, a path or code. `e.g.` looks like code, comma and all."""
        tokens = [t for t in self._lexicon.tokenize(sentence) if t.start < end and start < t.end]
        if not any(OPAQUE in token.text for token in tokens):
            return (tokens[0].start, tokens[-1].end) == (start, end)
        around = sentence[:start].rpartition(" ")[2] + sentence[end:].partition(" ")[0]
        return bool(re.search("[./]", sentence[start:end])) and not around.strip(_PUNCTUATION)

    def _option(self, spot: Spot, swap: str, tag: str) -> Option | None:
        if self._lexicon.grammar.cautious:
            return self._listed_option(spot, swap)
        pack = self._lexicon.pack
        text = inflect(pack, swap, tag)
        word = (pack.word(fold(text)) or pack.guess(fold(text)))._replace(text=text)
        tag = tag or (spot.readings[0].tag if spot.readings else "X")
        return Option(word, Entry(swap, "sure", listed_forms(pack, swap)), tag, 1.0, "sure", None)

    def _listed_option(self, spot: Spot, swap: str) -> Option | None:
        """In the form that the pack lists. If it lists none, only for the uninflected word."""
        pack, grammar = self._lexicon.pack, self._lexicon.grammar
        other = Entry(swap, "sure", listed_forms(pack, fold(swap)))
        old = spot.readings[0].tag if spot.readings else "X"
        found = next(grammar.forms(spot.entry, other, old), None) if spot.entry else None
        if not found and spot.entry and spot.entry.lemma != spot.word.text:
            return None
        tag, text = found or (old, swap)
        word = (pack.word(fold(text)) or pack.guess(fold(text)))._replace(text=text)
        return Option(word, other, tag, 1.0, "sure", None, (old,))


def _pattern(form: str) -> str:
    """An entry with a capital matches only as it is written."""
    spellings = {unicodedata.normalize(how, form) for how in ("NFC", "NFD")}
    pattern = "|".join(r"\s+".join(map(re.escape, each.split())) for each in sorted(spellings))
    pattern = re.sub("['’]", "['’]", pattern)
    return f"(?i:{pattern})" if form == form.lower() else pattern


team_words = lru_cache(maxsize=16)(TeamWords)
