"""Keeps each of a model's answers as it arrives: it may be slow, cost money, or be cut short."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from lsp_simplify import paths
from lsp_simplify.stages import cache
from lsp_simplify.store.catalogue import Progress

Question = TypeVar("Question")


def remembered(
    name: str,
    identity: tuple[object, ...],
    questions: Sequence[Question],
    ask: Callable[[Question], list[str] | None],
    progress: Progress,
) -> list[list[str]]:
    """`identity` changes whenever the answers could. None is no answer, and is not kept."""
    store = cache.Cache(paths.cache_dir() / "answers.sqlite")
    keys = [cache.key(*identity, question) for question in questions]
    known = store.get(keys)
    for done, (key, question) in enumerate(zip(keys, questions, strict=True)):
        if key not in known:
            progress(f"Asking {name}", done / len(keys))
            if (words := ask(question)) is not None:
                known[key] = words
                store.put({key: words})
    return [known.get(key, []) for key in keys]
