"""Ranks the same options by each kind of evidence alone, and by the ranker.

python benchmarks/ablation.py GOLD.tsv
"""

import sys

import numpy as np

from lsp_simplify import Checker, Settings
from lsp_simplify.evaluation.measures import substitute_measures
from lsp_simplify.evaluation.predictions import locate
from lsp_simplify.evaluation.rows import read_rows
from lsp_simplify.findings.marks import Case
from lsp_simplify.stages.evidence import Evidence
from lsp_simplify.stages.lexicon import load_lexicon
from lsp_simplify.stages.options import options_for

MEASURES = ("ACC@1", "Acc@1@top1", "MAP@3")


def rankings(ranker, case):
    def best(key):
        return sorted(options_for(case.spot), key=key, reverse=True)

    def ranked(evidence):
        return [each.option for each in ranker.assess(case.spot, evidence).ranked]

    context, llm = case.evidence.context, case.evidence.llm
    return {
        "frequency": best(lambda o: o.word.zipf),
        "LaBSE similarity": best(lambda o: o.candidate.similarity),
        "the masked pass": best(lambda o: context["fit"][o.word.text][0]),
        "the “or” pass": best(lambda o: context["fit"][o.word.text][1]),
        "the LLM's votes": best(
            lambda o: (llm["votes"].get(o.word.text, 0), o.candidate.similarity)
        ),
        "the model-labelled list": best(lambda o: o.candidate.place and 1 / o.candidate.place),
        "ranker: lexicon": ranked(Evidence()),
        "ranker: lexicon and LLM": ranked(Evidence(llm=llm)),
        "ranker: lexicon and context": ranked(Evidence(context)),
        "ranker: all": ranked(case.evidence),
    }


rows, results = read_rows(sys.argv[1], "ls", answered=True), {}
with Checker(Settings(stage="llm")) as checker:
    cases = [Case(locate(load_lexicon("en"), row.context, row.target)) for row in rows]
    checker.refine(cases)
for row, case in zip(rows, cases, strict=True):
    for name, options in rankings(checker.ranker, case).items():
        words = [option.word.text for option in options]
        found = substitute_measures(row.target, row.substitutes, words, keep_target=False)
        results.setdefault(name, []).append([found[measure] for measure in MEASURES])
for name, scores in results.items():
    print(f"| {name} |", *(f"{mean:.3f} |" for mean in np.mean(scores, axis=0)))
