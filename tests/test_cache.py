import os
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lsp_simplify import check, paths
from lsp_simplify.stages.cache import Cache, key
from lsp_simplify.stages.models import ModelStage


def test_it_stays_within_its_limit_and_drops_the_oldest(tmp_path):
    cache = Cache(tmp_path / "cache", most_bytes=200_000)
    for batch in range(100):
        cache.put({key(batch, n): "x" * 500 for n in range(10)})
    assert (tmp_path / "cache").stat().st_size <= 200_000
    assert list(cache.get([key(0, 0), key(99, 9)])) == [key(99, 9)]


def test_a_corrupt_or_unwritable_cache_is_only_a_miss(tmp_path):
    (tmp_path / "cache").write_bytes(b"not a database" * 100)
    for path, stored in ((tmp_path / "cache", {key(1): 2}), (Path(os.devnull) / "cache", {})):
        cache = Cache(path)
        assert cache.get([key(1)]) == {}
        cache.put({key(1): 2})
        assert cache.get([key(1)]) == stored


def test_a_damaged_cache_gives_no_wrong_answer_and_mends(tmp_path):
    cache, answers = Cache(tmp_path / "cache"), {key(n): {"score": n} for n in range(300)}
    cache.put(answers)
    whole, rng = (tmp_path / "cache").read_bytes(), random.Random(0)
    for trial in range(60):
        damaged = bytearray(whole[: rng.randrange(len(whole))] if trial % 4 == 0 else whole)
        for _ in range(trial):
            damaged[rng.randrange(len(damaged))] ^= 1 << rng.randrange(8)
        (tmp_path / "cache").write_bytes(damaged)
        assert all(answers[each] == found for each, found in cache.get(list(answers)).items())
        for _ in range(2):
            cache.put({key("new"): 1})
        assert cache.get([key("new")]), trial


def test_writers_side_by_side_lose_nothing_that_was_stored(tmp_path):
    Cache(tmp_path / "cache").put({key("first"): 0})

    def fill(writer):
        cache = Cache(tmp_path / "cache")
        for n in range(50):
            cache.put({key(writer, n): n})
            assert cache.get([key(writer, n)]) in ({}, {key(writer, n): n})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fill, range(4)))
    assert Cache(tmp_path / "cache").get([key("first")]) == {key("first"): 0}


def test_a_second_check_needs_no_worker_and_no_sentence_is_stored(context_model, monkeypatch):
    text = "The Quillfeather twins utilize it."
    first = check(text, stage="context")
    monkeypatch.delattr(ModelStage, "start")
    assert check(text, stage="context") == first
    assert first[0].stage == "context"
    assert b"Quillfeather" not in (paths.cache_dir() / "answers.sqlite").read_bytes()
