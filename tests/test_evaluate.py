import json

import pytest
from support import assert_refused, run

from lsp_simplify.evaluation.measures import substitute_measures


def evaluate(tmp_path, gold, predictions=None, *options):
    (tmp_path / "gold.tsv").write_text(gold, "utf-8")
    if predictions:
        (tmp_path / "theirs.tsv").write_text(predictions, "utf-8")
        options += ("--predictions", "theirs.tsv")
    return run("evaluate", "gold.tsv", "--format", "json", *options, cwd=tmp_path)


def values(result, group="all"):
    assert result.returncode == 0, result.stderr
    measures = json.loads(result.stdout)["results"][group]["measures"]
    return {name: each["value"] for name, each in measures.items()}


def test_substitute_measures_worked_by_hand():
    gold = ["big", "big", "huge", "vast", "vast", "vast"]
    found = substitute_measures("vast", gold, ["vast", "wide", "huge", "wide", "big"], False)
    # With the target and the repeat dropped: wrong, right, right (and the top answer).
    assert found["MAP@3"] == pytest.approx((1 / 2 + 2 / 3) / 3)
    assert found["MAP@10"] == pytest.approx((1 / 2 + 2 / 3) / 10)
    assert [found[k] for k in ("ACC@1", "Potential@3", "Acc@2@top1", "Acc@3@top1")] == [0, 1, 0, 1]
    assert not substitute_measures("vast", gold, ["big"], keep_target=True)["Acc@1@top1"]


def test_scores_for_each_language_and_overall(tmp_path):
    def rows(scores):
        languages = ["english"] * 3 + ["spanish"] * 3
        return [f"id{n}\t{languages[n]}\tText {n}.\tText\t{s}\n" for n, s in enumerate(scores)]

    gold = "".join(rows([0.1, 0.2, 0.6, 0.1, 0.2, 0.3]))
    result = evaluate(tmp_path, gold, "".join(reversed(rows([0.2, 0.3, 0.4, 0.3, 0.2, 0.1]))))
    english = values(result, "en")
    expected = {"Pearson": 0.94491, "Spearman": 1, "MAE": 0.4 / 3, "MSE": 0.02, "RMSE": 0.02**0.5}
    assert english == pytest.approx({**expected, "R2": 1 - 0.06 / 0.14}, abs=1e-4)
    assert values(result, "es")["Pearson"] == pytest.approx(-1)
    error = json.loads(result.stdout)["results"]["all"]["measures"]["MAE"]
    assert error["low"] < error["value"] < error["high"]


def test_our_scores_on_the_complex_format(tmp_path):
    gold = (
        "id\tcorpus\tsentence\ttoken\tcomplexity\n"
        'a\tbible\tHe said, "Go to the house.\thouse\t0.0\n'
        "b\tbiomed\tThe null allele was seen.\tnull\t0.3\n"
        "c\tbiomed\tWe saw apoptosis there.\tapoptosis\t0.7\n"
    )
    assert values(evaluate(tmp_path, gold, None, "--stage", "lexicon"))["Spearman"] == 1


def test_our_substitutes_before_and_after_the_cut(tmp_path):
    gold = "We utilize it.\tutilize\tuse\tuse\tapply\nWe saw a pangolin.\tpangolin\tcritter\n"
    found = values(evaluate(tmp_path, gold, None, "--stage", "lexicon"))
    assert (found["ACC@1"], found["Coverage after the cut"]) == (0.5, 0.5)
    assert (found["Precision after the cut"], found["Flagged in the editor"]) == (1, 0.5)


def test_a_missing_prediction_or_answer_is_named(tmp_path):
    gold = "One cat.\tcat\tpet\nOne dog.\tdog\tpet\n"
    assert_refused(evaluate(tmp_path, gold, "One cat.\tcat\tpet\n"), "'dog'", "gold.tsv:2")
    assert_refused(evaluate(tmp_path, "One cat.\tcat\n"), "gold.tsv:1", "no gold")
