"""The three steps: sentences from examples, targets in them, and a label for each target."""

import random
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from lsp_simplify import paths
from lsp_simplify.llm import prompt
from lsp_simplify.llm.chat import Chat, Messages
from lsp_simplify.rating.words import is_worth_asking
from lsp_simplify.stages.lexicon import Spot, load_lexicon
from lsp_simplify.training.rows import RatedRow, read_rated
from lsp_simplify.training.synthesis import prompts, replies
from lsp_simplify.words.languages import LANGUAGES

TARGETS = ("mixed", "random", "ranked")
READERS = "adult readers, some of whom are learning the language"
_SHOWN = 4  # Examples in one prompt.


@dataclass
class Teacher:
    """Several threads may use `rows`, if they may use the chat."""

    chat: Chat
    language: str
    examples: Sequence[str] = ()
    """Sentences of the kind that is wanted. With none: ours, and a spread of genres."""
    targets: str = TARGETS[0]
    readers: str = READERS
    max_tokens: int = 600
    dropped: list[str] = field(default_factory=list)
    """The kind of each thing that failed its checks."""

    def __post_init__(self) -> None:
        shipped = read_rated(paths.SHIPPED / self.language / "rows.tsv")
        # Held-out rows judge what is trained on these, so the teacher never sees them.
        ours = [row for row in shipped if not row.held_out]
        self._pool = list(dict.fromkeys(self.examples or [row.sentence for row in ours]))
        self._old = {each.lower() for each in [*self._pool, *(row.sentence for row in shipped)]}
        self._anchors = [
            next(row for row in ours if row.score == 1 and not row.alternatives),
            next(row for row in ours if row.score == 5 and row.alternatives),
        ]
        self._name = LANGUAGES[self.language]

    def sentences(
        self, number: int, known: Container[str], rng: random.Random
    ) -> list[tuple[str, list[Spot]]]:
        """New ones, each with the words that could be its targets. `known` is in lower case."""
        examples = rng.sample(self._pool, min(_SHOWN, len(self._pool)))
        genre = None if self.examples else rng.choice(prompts.GENRES)
        asked = prompts.for_sentences(self._name, examples, number, genre, rng.random() < 0.5)
        found = {}
        for line in replies.lines_of(self._reply(asked, temperature=1.0)):
            key = line.lower()
            is_new = not (key in known or key in self._old or key in found)
            words = self._words(line) if is_new and replies.is_sentence(line, self.language) else []
            if len(words) >= 2:
                found[key] = line, words
            else:
                self.dropped.append("line")
        return list(found.values())[:number]

    def rows(self, sentence: str, words: Sequence[Spot], rng: random.Random) -> list[RatedRow]:
        rows = []
        for spot in self._targets(sentence, words, rng):
            asked = prompts.for_label(self._name, self.readers, self._anchors, sentence, spot.text)
            if label := replies.label_of(self._reply(asked), spot.text):
                rows.append(RatedRow(sentence, spot.start, spot.end, *label))
            else:
                self.dropped.append("label")
        return rows

    def _targets(self, sentence: str, words: Sequence[Spot], rng: random.Random) -> list[Spot]:
        if self.targets == "random" or (self.targets == "mixed" and rng.random() < 0.5):
            return rng.sample(words, min(rng.choice((2, 3)), len(words)))
        spots = {spot.text: spot for spot in words}
        asked = prompts.for_ranking(self._name, self.readers, sentence, list(spots))
        if ranked := replies.ranking_of(self._reply(asked), list(spots)):
            return [spots[ranked[0]], spots[ranked[-1]]]
        self.dropped.append("ranking")
        return []

    def _words(self, sentence: str) -> list[Spot]:
        """No name or stop word, and none that comes twice: the teacher is not told its place."""
        lexicon = load_lexicon(self.language)
        tokens = lexicon.tokenize(sentence)
        uses = Counter(token.text for token in tokens)
        # The `wo` of `won't` is a token, but no word.
        halves = {
            token.start for token in tokens if sentence.startswith(("n't", "n’t"), token.start)
        }
        spots = (
            lexicon.spot_of(sentence, tokens, index, index + 1)
            for index, token in enumerate(tokens)
            if uses[token.text] == 1 and not halves & {token.start, token.end}
        )
        return [spot for spot in spots if prompt.is_plain(spot.text) and is_worth_asking(spot)]

    def _reply(self, messages: Messages, temperature: float = 0.3) -> str:
        return self.chat.chat(messages, temperature=temperature, max_tokens=self.max_tokens)[0]
