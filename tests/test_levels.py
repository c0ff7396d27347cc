"""Fitting a reader level, and using it."""

import json
import random

import pytest
from client import Client
from support import assert_refused, run, words

from lsp_simplify import Settings, SimplifyError, paths
from lsp_simplify.levels import LEVELS, Level, level_file, level_named, level_names, save_level
from lsp_simplify.ranking.ranker import Ranker
from lsp_simplify.rating.level import estimate, fit
from lsp_simplify.stages.evidence import Evidence
from lsp_simplify.stages.lexicon import load_lexicon
from lsp_simplify.training.rows import read_rated

TEXT = "They purchase food. It was an arduous walk.\n"


def ratings(path, score_of, count=60, encoding="utf-8"):
    """A file from readers who score each word by its complexity."""
    ranker, lexicon, lines = Ranker(), load_lexicon("en"), []
    for row in read_rated(paths.SHIPPED / "en" / "rows.tsv")[:count]:
        complexity = ranker.complexity(lexicon.spot(row.sentence, row.start, row.end), Evidence())
        lines.append(row._replace(score=score_of(complexity)).line())
    path.write_text("".join(lines), encoding, newline="\r\n")
    return path


def hard_from(threshold):
    return lambda complexity: min(max(3 + int((complexity - threshold) // 0.06), 1), 5)


@pytest.mark.parametrize("threshold, base", [(0.23, "learner"), (0.37, "expert")])
def test_a_few_dozen_ratings_find_the_readers_threshold(user_folder, tmp_path, threshold, base):
    message = fit([ratings(tmp_path / "a.tsv", hard_from(threshold))], "ours", None)
    level = level_named("ours")
    assert level.base == base
    assert level.threshold(Ranker().weights("en").levels) == pytest.approx(threshold, abs=0.03)
    assert level.in_full() in message
    assert level_named(level.in_full())[1:] == level[1:]
    again = fit(
        [ratings(tmp_path / "b.tsv", hard_from(threshold), encoding="utf-16")], "ours", "en"
    )
    assert "Replaced" in again and level_named("ours") == level


def test_more_ratings_narrow_the_range_and_a_wrong_key_moves_it_little():
    rng = random.Random(1)
    offsets = [rng.uniform(-0.12, 0.2) for _ in range(600)]
    scores = [hard_from(0.05)(each + rng.gauss(0, 0.05)) for each in offsets]
    few, many = estimate(offsets[:30], scores[:30]), estimate(offsets, scores)
    assert many.high - many.low < (few.high - few.low) / 2
    assert many.best == pytest.approx(0.05 - 0.43 * 0.05, abs=0.01)  # Where a third say 3 or more.
    slipped = estimate([*offsets[:30], -0.12], [*scores[:30], 5])
    assert slipped.best == pytest.approx(few.best, abs=0.01)


@pytest.mark.parametrize(
    "score_of, count, name, why",
    [
        (hard_from(0.3), 5, "ours", "at least 12"),
        (lambda _: 1, 40, "ours", "no higher ratings"),
        (lambda each: 6 - hard_from(0.3)(each), 40, "ours", "Is 1 easy"),
        (hard_from(0.3), 40, "expert", "built-in"),
        (hard_from(0.3), 40, "../ours", "cannot name"),
    ],
)
def test_what_cannot_be_fitted_stores_nothing(user_folder, tmp_path, score_of, count, name, why):
    with pytest.raises(SimplifyError, match=why):
        fit([ratings(tmp_path / "a.tsv", score_of, count)], name, None)
    assert not list(user_folder.iterdir())


def test_a_fitted_level_works_in_check_and_report(user_folder, tmp_path):
    rows = ratings(tmp_path / "a.tsv", hard_from(0.2))
    fitted = run("train", "level", "--rows", rows, "--name", "clinic")
    assert fitted.returncode == 0, fitted.stderr
    options = "--stage", "lexicon", "--level", "clinic", "-"
    assert "“arduous” may be hard for clinic readers" in run("check", *options, stdin=TEXT).stdout
    assert "for clinic readers" in run("report", "-o", "-", *options, stdin=TEXT).stdout


def test_a_level_changes_what_is_flagged(user_folder):
    save_level(Level("scholars", "expert", 0.3))
    save_level(Level("children", "learner", -0.1))
    assert level_names() == (*LEVELS, "children", "scholars")
    assert "arduous" in words(TEXT, level="expert")
    assert "arduous" not in words(TEXT, level="scholars")
    story = "The farmer carried a basket of apples along the narrow path."
    assert {*words(story, level="learner", mark_all=True)} < {
        *words(story, level="children", mark_all=True)
    }


def test_a_project_shares_a_level_with_no_file(tmp_path):
    (tmp_path / "a.md").write_text(TEXT)
    for shift, flagged in (("+0.300", False), ("-0.010", True)):
        (tmp_path / "simplify.toml").write_text(f'level = "team:expert{shift}"')
        result = run("check", "--stage", "lexicon", "a.md", cwd=tmp_path)
        assert (result.returncode, "arduous" in result.stdout) == (0, flagged), result.stderr


def test_the_editor_takes_a_level_and_outlives_its_file(user_folder):
    save_level(Level("clinic", "learner", -0.02))
    (user_folder / "levels" / "broken.json").write_text("{")
    with Client() as client:
        client.open(TEXT)
        client.configure(level="clinic")
        client.hover_until(0, 32, "is hard for clinic readers")
        level_file("clinic").unlink()
        assert "clinic readers" in client.open(TEXT, "file:///other.md")[-1]["message"]
        client.configure(level="broken")
        assert "damaged" in client.next_warning()
        assert "clinic readers" in client.hover(0, 32)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_first_format_still_opens(user_folder, encoding):
    (user_folder / "levels").mkdir()
    level_file("old").write_text('{"format": 1, "base": "expert", "shift": -0.01}\r\n', encoding)
    assert level_named("old") == Level("old", "expert", -0.01)


@pytest.mark.parametrize(
    "change", [{"base": "poet"}, {"shift": "1"}, {"shift": float("nan")}, {"format": None}, [], ""]
)
def test_a_damaged_file_is_named_and_harms_no_other_level(user_folder, change):
    (user_folder / "levels").mkdir()
    good = {"format": 1, "base": "general", "shift": 0}
    level_file("ours").write_text(json.dumps(good | change if change else change))
    with pytest.raises(SimplifyError, match=r"ours\.json is damaged.*train level"):
        Settings(level="ours")
    assert "arduous" in words(TEXT)


def test_other_mistakes_say_what_to_do(user_folder):
    save_level(Level("clinic", "general"))
    level_file("next").write_text('{"format": 2}')
    assert_refused(run("check", "--level", "next", "-", stdin=TEXT), "upgrade")
    for name, hint in [("clinik", "did you mean 'clinic'"), ("../levels/clinic", "unknown level")]:
        with pytest.raises(SimplifyError, match=hint):
            Settings(level=name)
