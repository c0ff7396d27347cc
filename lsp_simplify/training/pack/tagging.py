"""Distilling a full spaCy tagger into each form's priors and the pack's small tagger."""

import hashlib
import json
from collections import Counter, defaultdict

import numpy as np

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.training.pack.lexicon import Lemma, Priors
from lsp_simplify.training.pack.wordnet_lexicon import WordnetLexicon
from lsp_simplify.words.pack import Pack
from lsp_simplify.words.tagger import clues

Tagged = list[list[tuple[str, str]]]
_REST = "X"
_COMMON = 5.5  # Zipf frequency.
_SMOOTHING = 3.0
_LEAST_PRIOR = 0.01


def teacher_tags(lexicon: WordnetLexicon, sentences: list[str]) -> Tagged:
    """Each sentence as (lower-case word, tag) pairs, in the recipe's own tags."""
    teacher, inflection = lexicon.recipe["teacher"], lexicon.recipe["inflection"]
    digest = hashlib.sha256(json.dumps([teacher, sentences]).encode()).hexdigest()[:16]
    saved = paths.cache_dir() / f"tagged-{digest}.json"
    if not saved.exists():
        import spacy

        try:
            nlp = spacy.load(teacher, exclude=["parser", "ner", "lemmatizer"])
        except OSError as error:
            raise SimplifyError(f"first run: python -m spacy download {teacher}") from error
        tagged = [[(t.lower_, t.tag_) for t in doc] for doc in nlp.pipe(sentences, batch_size=256)]
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(tagged), "utf-8")
    ours = {tag: tag for tags in inflection["tags"].values() for tag in tags}
    ours |= inflection["same_tag"]
    return [
        [(word, ours.get(tag, _REST)) for word, tag in sentence]
        for sentence in json.loads(saved.read_text("utf-8"))
    ]


def priors(lexicon: WordnetLexicon, tagged: Tagged) -> Priors:
    """How often each form is each of its readings: the teacher's counts, smoothed by lemma."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for word, tag in (pair for sentence in tagged for pair in sentence):
        seen[word][tag] += 1
    found: Priors = {}
    for word in lexicon.words:
        counts, readings = seen[lexicon.main(word)], lexicon.readings.get(word, [])
        labelled = any(lemma.pos == "x" and lemma.grade for lemma, _ in readings)
        # Without this, `in` would be an inch, `is` a plural of `i` and `regarding` a verb.
        explained = sum(counts[tag] for tag in {tag for _, tag in readings} - {_REST})
        unexplained = counts.total() - explained if lexicon.zipf(word) >= _COMMON else counts[_REST]
        if labelled or (word.isalpha() and unexplained >= max(5, 0.7 * counts.total())):
            found[word] = [(lexicon.lemma(lexicon.main(word), "x"), _REST, 1.0)]
        elif readings:
            weights = np.array([_weight(lexicon, lemma, tag) for lemma, tag in readings])
            for index, (lemma, _) in enumerate(readings):
                # `authorities` has an entry of its own because it so often has its own sense.
                if lemma.grade and lexicon.is_plural(lemma):
                    weights[index] = 2 * weights.max()
            tags = np.array([tag for _, tag in readings])
            shares = weights / np.array([weights[tags == tag].sum() for tag in tags])
            uses = shares * [counts[tag] for tag in tags] + _SMOOTHING * weights / weights.sum()
            found[word] = [
                (lemma, tag, max(share, _LEAST_PRIOR))
                for (lemma, tag), share in zip(readings, uses / uses.sum(), strict=True)
            ]
    return found


def _weight(lexicon: WordnetLexicon, lemma: Lemma, tag: str) -> float:
    uses = lexicon.wordnet.uses[lemma.text, lemma.pos]
    weight = uses + 0.5 * len(lemma.senses) + (2 if lemma.grade else 0.1)
    if tag == next(iter(lemma.forms)):
        return weight
    # A form that repeats the lemma (`cut`, or a mass noun given as its own plural) is rarer.
    return weight * (0.1 if lemma.text in lemma.forms[tag] else 0.5)


def fit_tagger(tagged: Tagged, pack: Pack) -> dict[str, dict[str, float]]:
    """Logistic weights that correct the priors, for each clue and tag."""
    import torch

    examples = []
    for sentence in tagged:
        words = [word for word, _ in sentence]
        for index, (text, tag) in enumerate(sentence):
            word = pack.word(text)
            # Only words that could be hard are ever tagged.
            if word and word.zipf < 5.3:
                prior: Counter[str] = Counter()
                for reading in word.readings:
                    prior[reading.tag] += reading.prior  # type: ignore[assignment]
                if len(prior) > 1 and tag in prior:
                    examples.append((clues(words, index, pack), prior, tag))
    counts = Counter(clue for seen, _, _ in examples for clue in seen)
    names = sorted(clue for clue, count in counts.items() if count >= 8)
    number = {clue: i + 1 for i, clue in enumerate(names)}
    tags = sorted({tag for _, prior, _ in examples for tag in prior})
    inputs = torch.tensor([[number.get(clue, 0) for clue in seen] for seen, _, _ in examples])
    base = torch.tensor([[prior[tag] + 1e-9 for tag in tags] for _, prior, _ in examples]).log()
    right = torch.tensor([tags.index(tag) for _, _, tag in examples])
    weights = torch.zeros(len(names) + 1, len(tags), requires_grad=True)
    optimizer = torch.optim.Adam([weights], lr=0.15)
    for _ in range(120):
        optimizer.zero_grad()
        scores = base + torch.nn.functional.embedding_bag(
            inputs, weights, mode="sum", padding_idx=0
        )
        loss = torch.nn.functional.cross_entropy(scores, right, reduction="sum")
        torch.autograd.backward(loss + 0.5 * weights.square().sum())
        optimizer.step()
    return {
        clue: {tag: round(w, 2) for tag, w in zip(tags, row, strict=True) if abs(w) >= 0.05}
        for clue, row in zip(names, weights[1:].tolist(), strict=True)
    }
