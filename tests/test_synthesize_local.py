"""`synthesize` with a real teacher: SmolLM2 as its makers tuned it."""

import pytest
from support import assert_refused, ignore_progress, require_extra, run

from lsp_simplify import paths
from lsp_simplify.store import catalogue, hub
from lsp_simplify.training.rows import read_rated

require_extra("llm", "llama_cpp")
from lsp_simplify.llm.build import build_gguf  # noqa: E402


@pytest.mark.usefixtures("small_model")
def test_a_local_model_writes_rows_that_train_reads(tmp_path):
    source = catalogue.entry("small").source
    base = hub.cached(source) or hub.download(source, paths.cache_dir() / "base", ignore_progress)
    build_gguf(base, None, tmp_path / "teacher.gguf", "Q8_0")
    options = "--model", "teacher.gguf", "--count", 1, "--jobs", 1, "--max-tokens", 120
    # So small a teacher gives nothing usable in about one run in six.
    for _ in range(20):
        if (result := run("synthesize", *options, cwd=tmp_path)).returncode == 0:
            break
        assert "gave no row" in result.stderr
    output = tmp_path / "synthetic-en.tsv"
    [row] = read_rated(output)
    assert row.word.strip() and row.analysis
    assert "# Teacher: teacher.gguf\n" in output.read_text("utf-8")


def test_a_file_that_is_no_model_gets_one_line(tmp_path):
    (tmp_path / "teacher.gguf").write_text("Not a model.")
    assert_refused(run("synthesize", "--model", "teacher.gguf", cwd=tmp_path), "teacher.gguf")
