"""The words and phrases that a user's lists allow."""

import re
from collections import defaultdict
from functools import lru_cache

from lsp_simplify.findings.marks import Case
from lsp_simplify.words.tokens import fold


class Allowed:
    def __init__(self, entries: frozenset[str]) -> None:
        self._entries = {" ".join(fold(entry).split()) for entry in entries}
        self._phrases: dict[str, list[str]] = defaultdict(list)  # By each word in them.
        for entry in self._entries:
            if len(words := re.findall(r"\w+", entry)) > 1:
                for word in words:
                    self._phrases[word].append(entry)

    def __contains__(self, case: Case) -> bool:
        spot, text = case.spot, case.spot.word.text
        # Japanese dictionaries list 遂行する and 脆弱な without their endings.
        stem = case.lemma.removesuffix("する").removesuffix("な")
        if not self._entries.isdisjoint((text, case.lemma, stem)):
            return True
        if not (phrases := self._phrases.get(text.partition(" ")[0])):
            return False
        before = re.sub(r"\s+", " ", fold(spot.sentence[: spot.start]))
        sentence = before + re.sub(r"\s+", " ", fold(spot.sentence[spot.start :]))
        # The phrase's last word may have an ending, as a plural does.
        return any(
            match.start() <= len(before) < match.end()
            for phrase in phrases
            for match in re.finditer(rf"(?<!\w){re.escape(phrase)}", sentence)
        )


allowed = lru_cache(maxsize=16)(Allowed)
