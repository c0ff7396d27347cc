"""What the teacher is asked at each step. Text from anywhere else goes in through `inert`."""

import json
from collections.abc import Sequence

from lsp_simplify.llm.chat import Messages, inert
from lsp_simplify.training.rows import RatedRow

GENRES = (
    "a news story",
    "a letter from a public office",
    "a school science book",
    "a novel",
    "a health leaflet",
    "a history article",
    "a product's manual",
    "a contract",
    "a travel guide",
    "an opinion column",
    "a bank's help pages",
    "a message between friends",
)
_ANALYSES = {
    1: '"{}" is an everyday word that is learnt early, and here it has its usual meaning.',
    5: '"{}" is rare and belongs to formal writing. The sentence gives little help in guessing it.',
}


def for_sentences(
    language: str, examples: Sequence[str], number: int, genre: str | None, hard: bool
) -> Messages:
    """With no genre, the new sentences keep to the examples' own."""
    kind = f"could come from {genre}" if genre else "could come from the same kind of text"
    wish = " Put a rare or formal word in each, where it fits naturally." if hard else ""
    listed = "\n".join(map(inert, examples))
    return _ask(
        f"These sentences are in {language}:\n\n{listed}\n\n"
        f"Make up {number} more in {language}, of about that length, that {kind}. "
        f"Each must make sense alone and have a subject of its own.{wish} "
        "Reply with the sentences only, one to a line."
    )


def for_ranking(language: str, readers: str, sentence: str, words: Sequence[str]) -> Messages:
    return _ask(
        f"Which words of this {language} sentence would {inert(readers)} find hardest?\n\n"
        f"Sentence: {inert(sentence)}\nWords: {', '.join(words)}\n\n"
        "Reply with all of those words and nothing else, hardest first, between commas."
    )


def for_label(
    language: str, readers: str, examples: Sequence[RatedRow], sentence: str, word: str
) -> Messages:
    """The examples have scores of 1 and 5, and stand as the teacher's own earlier replies."""
    task = (
        f"I will give you a {language} sentence and one of its words. Judge how hard that word is "
        f"there for {inert(readers)}, on this scale: 1, they know it at once; 2, they know it; "
        "3, they have to think; 4, they can only guess; 5, they do not understand it.\n"
        "Reply with one JSON object, with these keys in this order:\n"
        '"analysis": one or two short sentences in English, on what makes the word easy or hard.\n'
        '"score": a whole number from 1 to 5.\n'
        f'"alternatives": up to three easier {language} words, best first, each in the form that '
        "could take the word's place with no change to the meaning or to the rest of the "
        "sentence. Leave the list empty if there is none.\n\n"
    )
    messages = []
    for row in examples:
        label = {
            "analysis": _ANALYSES[row.score].format(row.word),
            "score": row.score,
            "alternatives": list(row.alternatives),
        }
        reply = {"role": "assistant", "content": json.dumps(label, ensure_ascii=False)}
        messages += [*_ask(task + _case(row.sentence, row.word)), reply]
        task = ""
    return [*messages, *_ask(task + _case(sentence, word))]


def _case(sentence: str, word: str) -> str:
    return f"Sentence: {inert(sentence)}\nWord: {inert(word)}"


def _ask(content: str) -> Messages:
    return [{"role": "user", "content": content}]
