"""What Catalan, French, Italian, Portuguese and Spanish share: agreement, articles and elision."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import ClassVar

from lsp_simplify.grammar.base import Grammar, Mended, Place, Swap, words
from lsp_simplify.words.pack import Entry, Pack

_COLUMNS = ("ms", "fs", "mp", "fp")
_OTHER_GENDER = str.maketrans("mf", "fm")
_UNLIKELY = 0.02
_CLAUSE_ENDS = words(". ; : ! ?")
Row = list[list[str]]


def agreement(tag: str) -> str:
    """The gender and number in a tag, such as `fs`; nothing for a tag that has none."""
    return tag[-2:] if tag[-2:] in _COLUMNS else ""


class Romance(Grammar):
    reach = 14
    small_words: str
    """A line for each word that changes with the next. It has four cells (masculine, feminine,
    and their plurals) or one. `/` parts a cell's forms for each `onset`, and `_` is a space."""
    degrees: frozenset[str]
    """Adverbs that may stand between a noun and its adjective."""
    auxiliaries: frozenset[str]
    subjunctive_after: frozenset[str]
    pronouns: ClassVar[dict[str, frozenset[str]]]
    """By gender and number, those that could refer back to a noun."""
    subjects: ClassVar[dict[str, frozenset[str]]] = {}
    """For each person whose subject is always written, the words that give it."""
    short_forms: ClassVar[dict[str, str]] = {}
    """Adjectives that change before a noun. "" is for one that we cannot be sure of."""
    only_before_nouns: frozenset[str] = frozenset()
    only_before_adjectives: frozenset[str] = frozenset()
    never_before_adjectives: frozenset[str] = frozenset()

    def __init__(self, pack: Pack) -> None:
        super().__init__(pack)
        self._rows: dict[str, list[tuple[Row, int]]] = defaultdict(list)
        for line in self.small_words.strip().splitlines():
            row = [cell.replace("_", " ").split("/") for cell in line.split()]
            for column, cell in enumerate(row):
                for text in dict.fromkeys(cell):
                    self._rows[text].append((row, column))

    def onset(self, text: str, tag: str) -> int:
        """Which of a cell's forms goes before this word."""
        return 0

    def short_form(self, swap: Swap) -> str:
        """Of an adjective before its noun."""
        return self.short_forms.get(swap.text, swap.text) if swap.tag[-1] == "s" else swap.text

    def weight(self, tag: str, place: Place) -> float:
        near = place.before[-3:]
        if own := agreement(tag):
            if tag[0] == "V" and self.auxiliaries.intersection(near[-2:]):
                return 20.0
            wanted = self._agreement(place, tag[0] == "N")
            return 1.0 if not wanted or own in wanted else _UNLIKELY
        if tag[0] == "V" and tag != "Vinf" and self._columns(place.previous):
            return 0.1  # An article, more often than a pronoun that looks like one.
        if tag[-2:] in self.subjects and not tag.startswith("Vimp2"):
            return 30.0 if self.subjects[tag[-2:]].intersection(near) else _UNLIKELY
        if tag.startswith("Vimp2"):
            return 3.0 if place.previous in ("", ",", ":") else 0.2
        if tag.startswith("Vsubj") and not tag.startswith("Vsubjimpf"):
            return 3.0 if self.subjunctive_after.intersection(place.before[-6:]) else 0.2
        return 1.0

    def forms(self, entry: Entry, other: Entry, tag: str) -> Iterator[tuple[str, str]]:
        yield from super().forms(entry, other, tag)
        changed = tag[0] + tag[1:].translate(_OTHER_GENDER)
        # A noun with both genders is a person, whose sex has to stay.
        if tag[0] == "N" and changed in other.forms and changed not in entry.forms:
            yield changed, other.forms[changed]

    def mend(self, swap: Swap) -> Mended | None:
        place, text = swap.place, swap.text
        old, new = agreement(swap.old_tags[0]), agreement(swap.tag)
        if not self._can_stand(swap):
            return None
        if swap.tag[0] == "A" and self._leads_a_noun(place, new):
            text = "" if " " in text else self.short_form(swap)
        elif swap.tag[0] == "A" and self._of_kind(place.previous, "N"):
            text = "" if swap.forms.get("Ams") in self.only_before_nouns else text
        before, mended = list(place.before), list[str]()
        next_word, next_tag = text, swap.tag
        # Each small word follows the sound of the next, and all follow the noun's gender.
        while next_word and (phrase := self._small_word(before)):
            found = self._forms(phrase, old, new, self.onset(next_word, next_tag))
            if len(found) != 1:
                return None
            next_word, next_tag, size = found.pop(), "X" + new, phrase.count(" ") + 1
            parts = next_word.split(" ", size - 1)
            mended[:0] = parts + [""] * (size - len(parts))
            del before[-size:]
            if not self.prepositions.isdisjoint(phrase.split(" ")):
                before = before[:0]  # What comes before a preposition is no part of this phrase.
        if not text or (old != new and self._others_agree(before, place.after, old)):
            return None
        return mended, text

    def _can_stand(self, swap: Swap) -> bool:
        (first, *rest), following = swap.text.split(" "), swap.place.following
        if swap.tag == "R":
            modifies = any(tag[0] in "AR" or tag[:2] == "VP" for tag in self.usual_tags(following))
            if swap.text in (
                self.never_before_adjectives if modifies else self.only_before_adjectives
            ):
                return False
        if (last := rest[-1] if rest else first) in self.prepositions:
            # It would have to merge with the next word, or change for it.
            changes = last in self._rows and self.onset(following, "")
            return not (changes or following in self._rows or following in self.prepositions)
        if rest and swap.tag[0] == "A":
            return (
                first in self.prepositions or first in self.degrees or rest[0] in self.prepositions
            )
        if rest and swap.tag[0] == "V":
            # Only a phrase's verb is inflected, so nothing after it may need to agree.
            return swap.tag[:2] != "VP" and not self._of_kind(last, "AV")
        return True

    def _small_word(self, before: Sequence[str]) -> str:
        return next((p for p in (" ".join(before[-2:]), *before[-1:]) if p in self._rows), "")

    def _forms(self, phrase: str, old: str, new: str, onset: int) -> set[str]:
        """What a small word could become. More than one means that we cannot tell."""
        places = self._rows[phrase]
        if old and (own := [row for row, at in places if len(row) == 4 and _COLUMNS[at] == old]):
            cells = [row[_COLUMNS.index(new)] for row in own[:1]]
        else:
            cells = [row[at] for row, at in places]
        return {cell[onset if onset < len(cell) else 0] for cell in cells}

    def _columns(self, text: str) -> set[str]:
        return {_COLUMNS[at] for row, at in self._rows.get(text, ()) if len(row) == 4}

    def _of_kind(self, text: str, kinds: str) -> set[str]:
        return {agreement(tag) for tag in self.usual_tags(text) if tag[0] in kinds} - {""}

    def _agreement(self, place: Place, noun: bool) -> set[str]:
        """The genders and numbers that the nearest words allow; none if they do not say."""
        before = list(place.before)
        while before and before[-1] in self.degrees:
            before.pop()
        previous = before[-1] if before else ""
        if noun:
            found = self._columns(previous) or self._of_kind(previous, "A")
            return found & self._of_kind(place.following, "A") or found
        if found := self._of_kind(previous, "N"):
            if len(before) > 2 and before[-2] in self.prepositions:
                return found | self._of_kind(before[-3], "N")  # `mot de passe robuste`
            return found & self._columns(before[-2] if len(before) > 1 else "") or found
        if previous in (",", self.word_for_or, "y", "e", "et", "i") and len(before) > 1:
            return self._of_kind(before[-2], "AV")
        found, ahead = self._columns(previous), self._of_kind(place.following, "N")
        return found & ahead or found or ahead or self._of_kind(previous, "A")

    def _leads_a_noun(self, place: Place, column: str) -> bool:
        leads = column in self._of_kind(place.following, "N")
        return leads and not self._of_kind(place.previous, "N")

    def _others_agree(self, before: Sequence[str], after: Sequence[str], old: str) -> bool:
        """Whether some word that we cannot mend may take its gender from the noun."""
        changed = old.translate(_OTHER_GENDER)

        def shows(text: str) -> bool:
            found = self._of_kind(text, "AV") | self._columns(text)
            return old in found and changed not in found

        for distance, text in enumerate(reversed(before[-3:])):
            unknown = not distance and text.isalpha() and not self.usual_tags(text)
            if unknown or shows(text) or text in self.pronouns[old[0] + "s"]:
                return True
            if self._of_kind(text, "N"):
                break
        for index, text in enumerate(after):
            if text in _CLAUSE_ENDS:
                break
            following = after[index + 1] if index + 1 < len(after) else ""
            leads = self._of_kind(following, "NA") or (text in self._rows and following.isalpha())
            is_article = text in self._rows and leads and not self._is_verb(following)
            if text in self.pronouns[old] and not is_article:
                return True
            if (not index and text.isalpha() and not self.usual_tags(text)) or (
                shows(text) and text not in self._rows
            ):
                return True
        return False

    def _is_verb(self, text: str) -> bool:
        tags = self.usual_tags(text)
        return bool(tags) and all(tag[0] in "VX" and not agreement(tag) for tag in tags)


def sounds(pattern: str, text: str) -> int:
    return int(bool(re.match(pattern, text)))
