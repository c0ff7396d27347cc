"""An explanation as hover text."""

import re

from lsp_simplify.findings.types import Explanation
from lsp_simplify.findings.wording import READERS

_RARITY = [(5, "Very common"), (4, "Common"), (3, "Uncommon"), (2, "Rare"), (0, "Very rare")]
_EVIDENCE = {"lexicon": "the word alone", "context": "its sentence", "llm": "the LLM"}
_MARKDOWN = re.compile(r"([\\`*_\[\]<>&|~$!#])")


def hover_text(explanation: Explanation, level: str, markdown: bool) -> str:
    def plain(text: str) -> str:
        return _MARKDOWN.sub(r"\\\1", text) if markdown else text

    def strong(text: str) -> str:
        return f"**{plain(text)}**" if markdown else text

    finding = explanation.finding
    verdict = "hard" if level in explanation.hard_for else "fine"
    others = [READERS[each] for each in explanation.hard_for if verdict == "fine"]
    parts = [
        f"{strong(' '.join(finding.word.split()))}: complexity {finding.complexity:.2f}, "
        f"{verdict} for {READERS[level]}"
        + (f", hard for {' and '.join(others)}" if others else ""),
        plain(explanation.definition[:1].upper() + explanation.definition[1:]),
        _commonness(explanation) + f" Scored from {_EVIDENCE[finding.stage]}.",
        f"Not flagged: {explanation.left_alone}." if explanation.left_alone else "",
        "\n".join(
            f"- {strong(each.text)} ({each.complexity:.2f}), {each.confidence:.0%} likely to fit: "
            + ", ".join(each.reasons)
            for each in finding.substitutes
        ),
    ]
    return "\n\n".join(part for part in parts if part)


def _commonness(explanation: Explanation) -> str:
    if " " in " ".join(explanation.finding.word.split()):
        return "A phrase."
    rarity = next(name for least, name in _RARITY if explanation.zipf >= least)
    one_in = int(float(f"{10 ** (9 - explanation.zipf):.1g}"))
    text = f"{rarity}: about 1 word in {one_in:,}." if explanation.zipf else f"{rarity}."
    if explanation.cefr:
        text += f" CEFR {explanation.cefr}{' (estimated)' if explanation.cefr_estimated else ''}."
    return text
