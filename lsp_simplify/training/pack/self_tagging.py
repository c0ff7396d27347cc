"""Readings and a tagger for a language with no tagged text that a pack may be built from."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from lsp_simplify.grammar import load_grammar
from lsp_simplify.training.pack.inflected_lexicon import InflectedLexicon
from lsp_simplify.training.pack.lexicon import Lemma, Priors
from lsp_simplify.words.pack import Pack
from lsp_simplify.words.tagger import clues, kind_of

# Rough factors for how often edited prose uses a tag. All that match are multiplied.
_USE = {
    "^[NA].p|^VP.p": 0.45,
    "^VP": 0.5,
    "^VPf|^VPe|^A[CS]": 0.4,
    "^N..G": 0.4,
    "ger|impf|fut|subj": 0.15,
    "past": 0.4,
    "cond|imp2|inf3": 0.08,
    "3p": 0.45,
    "1[sp]": 0.12,
    "2[sp]": 0.06,
    r"\+": 0.02,
}
_ROUNDS = 4
_LISTED_BONUS = 1.5
_TEMPER = 0.8  # Or the likelier of two lemmas with the same forms would end up with all their uses.
_LEAST_PRIOR = 0.01
_TAGGED_BELOW = 5.3  # Zipf frequency.


@cache
def _use(tag: str) -> float:
    result = 1.0
    for pattern, factor in _USE.items():
        result *= factor if re.search(pattern, tag) else 1
    return result


def priors(lexicon: InflectedLexicon) -> Priors:
    """A form is shared out by how common its lemmas are, which their other forms reveal."""
    spread = {each: sum(map(_use, each.forms)) for each in lexicon.lemmas.values()}
    bonus = {each: _LISTED_BONUS if each.grade or lexicon.offered[each] else 1 for each in spread}
    uses: dict[Lemma, float] = dict.fromkeys(spread, 1.0)
    found: Priors = {}
    for _ in range(_ROUNDS):
        counted = dict.fromkeys(spread, 0.0)
        for word, readings in lexicon.readings.items():
            odds = [uses[each] * _use(tag) / spread[each] for each, tag in readings]
            total, count = sum(odds), 10 ** lexicon.zipf(word)
            found[word] = []
            for (lemma, tag), each in zip(readings, odds, strict=True):
                counted[lemma] += count * each / total
                found[word].append((lemma, tag, max(each / total, _LEAST_PRIOR)))
        uses = {each: bonus[each] * (count + 1) ** _TEMPER for each, count in counted.items()}
    return found


def fit_tagger(sentences: Iterable[str], pack: Pack) -> dict[str, dict[str, float]]:
    """Learns what surrounds each part of speech from the words that can be only one."""
    tokenize = load_grammar(pack).tokenizer()
    seen, kinds = [], []
    for sentence in sentences:
        words = [token.text for token in tokenize(sentence)]
        for index, word in enumerate(map(pack.word, words)):
            if word and word.zipf < _TAGGED_BELOW:
                own = {kind_of(each.tag, True) for each in word.readings if each.prior > 0.02}
                if len(own) == 1 and own != {"X"}:
                    seen.append(clues(words, index, pack)[1:])  # The first is the answer itself.
                    kinds.append(own.pop())
    counts = Counter(clue for each in seen for clue in each)
    names = sorted(clue for clue, count in counts.items() if count >= 12)
    if len(set(kinds)) < 3 or not names:
        return {}
    inputs = CountVectorizer(analyzer=list, vocabulary=names).transform(seen)
    model = LogisticRegression(C=0.1, fit_intercept=False, class_weight="balanced", max_iter=200)
    model.fit(inputs, kinds)
    return {
        clue: {
            str(k): round(w, 2) for k, w in zip(model.classes_, row, strict=True) if abs(w) > 0.05
        }
        for clue, row in zip(names, model.coef_.T.tolist(), strict=True)
    }
