"""An explanation as hover text."""

import re

from lsp_simplify.findings.types import Explanation
from lsp_simplify.findings.wording import readers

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
    others = [readers(each) for each in explanation.hard_for if verdict == "fine"]
    # Some editors show only the first line.
    headline = f"{strong(' '.join(finding.word.split()))} is {verdict} for {readers(level)}"
    headline += f", but hard for {' and '.join(others)}." if others else "."
    if finding.substitutes and not explanation.left_alone:
        best = finding.substitutes[0]
        headline += f" Try {strong(best.text)} ({best.confidence:.0%} likely to fit)."
    parts = [
        headline,
        plain(explanation.definition[:1].upper() + explanation.definition[1:]),
        f"Its complexity is {finding.complexity:.2f} (everyday words are near 0.2, very hard ones "
        f"over 0.4). {_commonness(explanation)} Scored from {_EVIDENCE[finding.stage]}.",
        f"Not flagged: {explanation.left_alone}." if explanation.left_alone else "",
        "\n".join(
            f"- {strong(each.text)}, complexity {each.complexity:.2f}: {', '.join(each.reasons)}"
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
