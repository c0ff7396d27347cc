"""A pack, the ranker's weights, the context model or a config file, cut short or corrupt."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from client import Client, span
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_refused, run

from lsp_simplify import SimplifyError, paths
from lsp_simplify.ranking.weights import (
    calibration_path,
    load_calibration,
    load_weights,
    save_weights,
)
from lsp_simplify.words.pack import Pack, seal_pack

TEXT = "We utilize it in an arduous climb.\n"
PACK_FILES = sorted(f.name for f in (paths.PACKS / "en").iterdir() if f.name != "LICENSE.txt")
# The real command, with its packs in another folder.
PROGRAM = """
import pathlib, sys
from lsp_simplify import paths
from lsp_simplify.cli.main import main

paths.PACKS = pathlib.Path(sys.argv[1])
sys.exit(main(sys.argv[2:]))
"""


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.fixture
def pack(tmp_path):
    seal_pack(folder := shutil.copytree(paths.PACKS / "en", tmp_path / "en"))
    assert Pack(folder).word("utilize")
    return folder


@pytest.mark.parametrize("name", PACK_FILES)
def test_damage_to_any_file_of_a_pack_is_noticed(pack, name):
    whole = (pack / name).read_bytes()
    for data in (b"", whole[: len(whole) // 2], flipped(whole, len(whole) // 2), None):
        (pack / name).unlink()
        if data is not None:
            (pack / name).write_bytes(data)
        with pytest.raises(SimplifyError, match=r"is damaged .*install lsp-simplify again"):
            Pack(pack)


def test_a_damaged_pack_is_one_line_for_a_command_and_one_message_for_an_editor(pack):
    (pack / "words.npy").write_bytes(flipped((pack / "words.npy").read_bytes(), 5000))
    (file := pack.with_name("a.md")).write_text(TEXT)
    program = ["-c", PROGRAM, pack.parent]
    command = [sys.executable, *program, "fix", "--write", "--stage", "lexicon", file]
    assert_refused(subprocess.run(command, capture_output=True, text=True), str(pack), "damaged")
    assert file.read_text() == TEXT
    with Client(program=[*program, "serve"]) as editor:
        assert editor.open(TEXT) == editor.change(span(0, 0, 0, 0), "So. ") == []
        assert editor.hover(0, 9) is None
        [warning] = editor.warnings()
        assert "is damaged" in warning


@settings(max_examples=60, derandomize=True, deadline=None)
@given(fraction=st.floats(0, 0.99), cut=st.booleans())
def test_damaged_weights_are_refused_or_are_the_same(tmp_path_factory, fraction, cut):
    good, folder = load_weights("en"), tmp_path_factory.getbasetemp()
    save_weights(folder, good.networks, good.scorers, {"en": good.levels})
    whole = (file := folder / "weights.json").read_bytes()
    at = int(fraction * len(whole))
    file.write_bytes(whole[:at] if cut else flipped(whole, at))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paths, "ranker_dir", lambda _: folder)
        try:
            load_weights.__wrapped__("en")
        except SimplifyError as error:
            assert f"{file} is damaged" in str(error)
        else:  # A float's seventeenth digit may change nothing.
            assert json.loads(file.read_bytes()) == json.loads(whole)


@pytest.mark.parametrize("score", [[0, 1], [0, 1, "0"], [0, 1, float("nan")], None])
def test_a_calibration_with_wrong_numbers_is_refused(tmp_path, score):
    (gguf := tmp_path / "a.gguf").touch()
    stored = json.loads((paths.SHIPPED / "small" / "calibration.json").read_text())
    stored["after"]["context"]["score"] = score
    calibration_path(gguf).write_text(json.dumps(stored))
    with pytest.raises(SimplifyError, match="models calibrate"):
        load_calibration(gguf)


@pytest.mark.parametrize("name", ["model.bin", "head.safetensors", "config.json", "tokenizer.json"])
def test_with_a_truncated_context_model_the_lexicon_answers(context_model, offline, name):
    (folder := Path(offline["LSP_SIMPLIFY_HOME"], "models", "context")).mkdir(parents=True)
    for file in context_model.iterdir():
        if file.name == name:
            with file.open("rb") as whole:
                (folder / name).write_bytes(whole.read(100))
        else:
            (folder / file.name).symlink_to(file)
    result = run("check", "-", stdin=TEXT, env=offline)
    assert result.returncode == 0 and "“utilize”" in result.stdout
    [warning] = result.stderr.splitlines()
    assert "damaged" in warning and "models remove context" in warning


@pytest.mark.parametrize(
    "data", [b'allow = ["utilize", "ard', b"\0" * 300, bytes(range(256)), b"a = " + b"[" * 5000]
)
def test_a_broken_config_stops_a_fix_and_is_named_in_the_editor(tmp_path, data):
    (tmp_path / "simplify.toml").write_bytes(data)
    (file := tmp_path / "a.md").write_text(TEXT)
    assert_refused(run("fix", "--write", "--stage", "lexicon", file), "simplify.toml")
    assert file.read_text() == TEXT
    with Client() as editor:
        assert editor.open(TEXT, file.as_uri())
        [warning] = editor.warnings()
        assert "simplify.toml" in warning
