"""Turns rated rows, ours and the user's, into prompts and the answers to learn."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm import prompt
from lsp_simplify.training.lora.batches import Example, Group
from lsp_simplify.training.rows import RatedRow, read_rated

_ROWS_PER_GROUP = 4


def shipped_rows(language: str) -> list[RatedRow]:
    path = paths.SHIPPED / language / "rows.tsv"
    if not path.is_file():
        raise SimplifyError(f"No rows ship for {language!r}. Take it out of row_epochs.")
    return read_rated(path)


def on_complex_scale(row: RatedRow) -> float:
    """Our rows use all five scores freely; the means of CompLex's raters stay near these."""
    return 0.15 + 0.45 * row.complexity


def as_rated(row: RatedRow) -> float:
    return row.complexity


def groups(
    rows: Sequence[RatedRow], complexity: Callable[[RatedRow], float], analysis: bool
) -> list[Group]:
    """Leaves out the held-out rows."""
    by_sentence: dict[str, list[Group]] = defaultdict(list)
    for row in rows:
        if not row.held_out:
            by_sentence[row.sentence].append(list(_examples(row, complexity(row), analysis)))
    return [
        [example for row in each[start : start + _ROWS_PER_GROUP] for example in row]
        for each in by_sentence.values()
        for start in range(0, len(each), _ROWS_PER_GROUP)
    ]


def _examples(row: RatedRow, complexity: float, analysis: bool) -> Iterator[Example]:
    plain = prompt.score_prompt(row.sentence, row.word)
    prompts = [plain]
    if analysis and row.analysis:
        yield Example(prompt.analysis_prompt(plain), prompt.analysis_field(row.analysis))
        prompts.append(prompt.with_analysis(plain, row.analysis))
    # An empty cell teaches nothing: readers who rate a word are not asked for simpler ones.
    words = [word for word in row.alternatives if prompt.is_plain(word)][: prompt.MAX_ALTERNATIVES]
    for asked in prompts:
        yield Example(asked, complexity)
        if words:
            scored = asked + prompt.score_field(prompt.nearest_digit(complexity))
            yield Example(scored, prompt.alternatives_field(words))
