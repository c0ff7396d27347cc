"""Each hard lemma's simpler candidates, ranked with no sentence to go by."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import lightgbm
import numpy as np
from rapidfuzz.distance import Levenshtein, Prefix

from lsp_simplify.training.corpora import SubstitutionRow
from lsp_simplify.training.pack.complexity import Scores
from lsp_simplify.training.pack.lexicon import Lemma, Lexicon, Priors
from lsp_simplify.training.pack.vectors import Vectors
from lsp_simplify.words import layout
from lsp_simplify.words.pack import Difficulty, may_replace

MOST_SENSES = 8
_NEIGHBOURS = 30
_COMPANIONS = 15
_RARE_ZIPF = 2.6
_WEAK = 0.42  # As a prior: about one chance in fifty that anyone would give it.
_SAME_WORD = 0.9  # LaBSE similarity.
_ABSENT = 30  # Stands for a place in a list that the candidate is not in.


@dataclass
class Found:
    lemma: Lemma
    sources: int = 0
    similarity: float = 0.0
    place: int = 0
    senses: int = 0
    prior: float = 0.0


class Candidates:
    def __init__(self, lexicon: Lexicon, priors: Priors, scores: Scores, vectors: Vectors) -> None:
        self._lexicon, self._vectors = lexicon, vectors
        limits = lexicon.recipe["frequency"]
        self._limits = lexicon.recipe["candidates"]
        lemmas = list(lexicon.lemmas.values())
        self.hard = [
            lemma
            for lemma in lemmas
            if lemma.labelled
            or (" " not in lemma.text and limits["hard_from"] <= lemma.zipf < limits["hard_to"])
        ]
        self._difficulty = {
            lemma: Difficulty(lemma.text, lexicon.zipf(lemma.text), scores.complexity(lemma.text))
            for lemma in lemmas
        }
        self._share = {
            lemma: sum(p for each, _, p in priors.get(lemma.text, ()) if each is lemma)
            for lemma in lemmas
        }
        self._listed = {lemma: [s for each in lemma.labelled for s in each] for lemma in lemmas}
        self._offered = Counter((s, lemma.pos) for lemma in lemmas for s in self._listed[lemma])
        self._synonyms = {
            lemma: {text for sense in lemma.senses for text in sense.lemmas} for lemma in lemmas
        }
        self._common: dict[str, list[Lemma]] = defaultdict(list)
        for lemma in lemmas:
            common = lemma.zipf >= limits["neighbour"] and self._share[lemma] > 0.1
            if common and " " not in lemma.text:
                self._common[lemma.pos].append(lemma)
        self._common_vectors = {
            pos: vectors.of([lemma.text for lemma in each]) for pos, each in self._common.items()
        }

    def fit(self, rows: Iterable[SubstitutionRow]) -> None:
        """Learns how likely people are to give each candidate."""
        gold: dict[Lemma, list[dict[str, float]]] = defaultdict(list)
        hard = set(self.hard)
        for row in rows:
            lemma = self._lexicon.lemmas.get((row.lemma.lower(), row.pos))
            if lemma in hard:
                gold[lemma].append(row.substitutes)
        features, labels, weights = [], [], []
        for lemma, answers in gold.items():
            found, rows_of_lemma = self._gather(lemma)
            features += rows_of_lemma
            for each in found:
                given = [a.get(each.lemma.text, 0) / max(a.values()) for a in answers]
                labels.append(np.mean(given))
                weights.append(math.sqrt(len(answers)))
        self._model = lightgbm.train(
            {
                "objective": "cross_entropy",
                "learning_rate": 0.07,
                "num_leaves": 20,
                "feature_fraction": 0.5,
                "min_data_in_leaf": 80,
                "deterministic": True,
                "num_threads": 1,
                "verbose": -1,
            },
            lightgbm.Dataset(np.array(features, np.float32), np.array(labels), weight=weights),
            self._limits["trees"],
        )

    def ranked(self, lemma: Lemma) -> list[Found]:
        """The best candidates, then the respellings and opposites that no model may add."""
        found, features = self._gather(lemma)
        outline = self._lexicon.outline(lemma.text)
        respellings = [
            each.lemma
            for each in found
            if each.similarity > _SAME_WORD and self._lexicon.outline(each.lemma.text) == outline
        ]
        if found:
            logits = self._model.predict(np.array(features, np.float32), raw_score=True)
            for each, logit in zip(found, np.asarray(logits), strict=True):
                each.prior = min(max((logit + 8) / 10, 0), 1)
        found = [each for each in found if each.lemma not in respellings]
        found.sort(key=lambda each: (not each.place, -each.prior))
        found = [
            each for rank, each in enumerate(found) if each.place or rank < 5 or each.prior > _WEAK
        ]
        found = found[: self._limits["kept" if lemma.zipf >= _RARE_ZIPF else "kept_if_rare"]]
        opposites = [
            other
            for other in self._lemmas(sorted(self._opposites(lemma)), lemma.pos)
            if other.zipf >= 4 and " " not in other.text
        ]
        opposites.sort(key=lambda other: -other.zipf)
        banned = [Found(other, layout.BANNED) for other in respellings + opposites[:4]]
        return sorted(found, key=lambda each: -each.prior) + banned

    def _lemmas(self, texts: Iterable[str], pos: str) -> list[Lemma]:
        lemmas = self._lexicon.lemmas
        return [lemmas[text, pos] for text in texts if (text, pos) in lemmas]

    def _opposites(self, lemma: Lemma) -> set[str]:
        opposites = {text for sense in lemma.senses for text in sense.opposite_lemmas()}
        return opposites - self._synonyms[lemma] - set(self._listed[lemma])

    def _gather(self, lemma: Lemma) -> tuple[list[Found], list[list[float]]]:
        found: dict[Lemma, Found] = {}

        def add(texts: Iterable[str], source: int, sense: int | None = None) -> None:
            for other in self._lemmas(texts, lemma.pos):
                each = found.setdefault(other, Found(other))
                each.sources |= source
                each.senses |= 0 if sense is None else 1 << sense

        listed = self._listed[lemma]
        for number, sense in enumerate(lemma.labelled):
            add(sense, layout.LABELLED | (layout.OTHER_SENSE if number else 0))
        add(self._lexicon.plain.get(lemma.text, ()), layout.PLAIN_LIST)
        own = self._vectors.of([lemma.text])[0]
        onward: Counter[str] = Counter()
        # Only a list can say what replaces a whole phrase, a function word or `authorities`.
        if " " not in lemma.text and lemma.pos != "x" and not self._lexicon.is_plural(lemma):
            for number, synset in enumerate(lemma.senses[:MOST_SENSES]):
                add(synset.lemmas, layout.THESAURUS, number)
                add((t for each in synset.related for t in each.lemmas), layout.RELATED, number)
                add(synset.definition.split(" "), layout.RELATED, number)
            if lemma.pos in self._common:
                nearest = np.argsort(-(self._common_vectors[lemma.pos] @ own))[:_NEIGHBOURS]
                add((self._common[lemma.pos][i].text for i in nearest), layout.NEIGHBOUR)
            for other in self._lemmas([*listed, *sorted(self._synonyms[lemma])], lemma.pos):
                onward.update(self._listed[other][:4] if other is not lemma else ())
            onward.update(dict(lemma.companions.most_common(_COMPANIONS)))
            add(onward, 0)

        banned = self._opposites(lemma) | self._lexicon.never
        banned |= {form for forms in lemma.forms.values() for form in forms}
        kept = [
            each
            for other, each in found.items()
            if other.text not in banned
            and self._lexicon.never.isdisjoint(other.text.split(" "))
            and (
                may_replace(self._difficulty[other], self._difficulty[lemma])
                or (other.text in listed and self._limits.get("all_listed"))
            )
        ]
        if not kept:
            return [], []
        vectors = self._vectors.of([each.lemma.text for each in kept])
        similarities = vectors @ own
        to_listed = vectors @ self._vectors.of(listed[:3] or [lemma.text]).mean(0)
        best = float(similarities.max())
        rows = []
        for each, similarity, near in zip(kept, similarities.tolist(), to_listed, strict=True):
            text = each.lemma.text
            each.similarity = max(similarity, 0)
            each.place = listed.index(text) + 1 if text in listed else 0
            rows.append([*self._features(lemma, each), best - similarity, near, onward[text]])
        return kept, rows

    def _features(self, lemma: Lemma, found: Found) -> list[float]:
        other = found.lemma
        hard, easy = self._difficulty[lemma], self._difficulty[other]
        shared = [i for i, sense in enumerate(other.senses) if lemma.text in sense.lemmas]
        in_sense = [each.index(other.text) for each in lemma.labelled if other.text in each]
        return [
            *(found.sources >> bit & 1 for bit in range(6)),
            found.similarity,
            found.place or _ABSENT,
            min(in_sense, default=_ABSENT),
            (found.senses & -found.senses).bit_length() or _ABSENT,
            found.senses.bit_count(),
            min(shared, default=_ABSENT),
            len(self._synonyms[lemma] & self._synonyms[other]),
            len(set(self._listed[lemma]) & set(self._listed[other])),
            lemma.text in self._listed[other],
            self._offered[other.text, other.pos],
            len(lemma.labelled),
            layout.GRADES.index(lemma.grade),
            "nvarx".index(lemma.pos),
            len(lemma.senses),
            len(other.senses),
            self._share[other],
            other.zipf,
            other.zipf - lemma.zipf,
            easy.complexity,
            hard.complexity - easy.complexity,
            len(other.text),
            other.text.count(" "),
            Prefix.similarity(lemma.text, other.text),
            Levenshtein.normalized_similarity(lemma.text, other.text),
        ]
