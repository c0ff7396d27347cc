"""The whole chain on a tiny Mistral: fetch, train, merge, quantize, measure, install, share."""

# ruff: noqa: E402
import errno
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from support import ignore_progress, require_extra

require_extra("train", "peft")

import gguf
import sentencepiece
import torch
from hub_mock import mock_hub, wait_for
from peft import PeftModel
from safetensors.torch import load_file
from tiny_mistral import ANALYSIS, OWN_SENTENCE, RECIPE, SCORED, SENTENCE, enter_home, write_project
from tokenizers import Tokenizer
from transformers import MistralForCausalLM

from lsp_simplify import paths
from lsp_simplify.cli.main import main
from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm import prompt
from lsp_simplify.llm.convert import write_gguf
from lsp_simplify.llm.engine import Llm
from lsp_simplify.llm.runtime import Runtime
from lsp_simplify.ranking.weights import load_calibration
from lsp_simplify.store import catalogue
from lsp_simplify.store.adapters import ADAPTER_CONFIG, ADAPTER_WEIGHTS
from lsp_simplify.store.staging import staged
from lsp_simplify.training.lora import public
from lsp_simplify.training.lora.options import Options
from lsp_simplify.training.lora.train import train

MISTRAL = catalogue.entry("mistral")
SHORT = """
kind = "lora"
name = "tiny"
base = "makers/tiny"
step_batches = 2
score_epochs = 8
rating_epochs = 0
substitute_epochs = 0
checkpoint_steps = 2
"""
STEPS = SHORT + "[[then]]\nsubstitute_epochs = 4\n"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("project"))


@pytest.fixture(autouse=True)
def hub(project, tmp_path, monkeypatch):
    """Serves the tiny model, and the tiny data in place of the public sets."""
    with mock_hub(tmp_path, monkeypatch) as server:
        enter_home(monkeypatch, tmp_path / "home")
        monkeypatch.setitem(catalogue.MODELS, "mistral", replace(MISTRAL, memory=0))
        server.repos["makers/tiny"] = contents(project / "base")
        monkeypatch.setattr(public, "HOST", os.environ["HF_ENDPOINT"])
        for name, real in list(public.DATA_SETS.items()):
            files = {f: (project / "data" / name / Path(f).name).read_bytes() for f in real.files}
            server.repos[real.repository] = files
            sums = {file: hashlib.sha256(data).hexdigest() for file, data in files.items()}
            monkeypatch.setitem(public.DATA_SETS, name, real._replace(files=sums))
        yield server


@pytest.fixture(scope="module")
def trained(project):
    return install(project, "tiny")


@pytest.fixture(scope="module")
def analysing(project):
    return install(project, "analysing", "--analysis")


def install(project, name, *options):
    """The GGUF that the server would pick up after training."""
    with pytest.MonkeyPatch.context() as patch:
        enter_home(patch, project / name)
        data = ["--data", project / "data", "--rows", project / "rows.tsv"]
        assert command("train", project, "--name", name, *data, *options) == 0
        return catalogue.find_llm(None)


def command(*arguments):
    return main(list(map(str, arguments)))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def recipe(folder, text=SHORT):
    (folder / "recipe.toml").write_text(text)
    return folder / "recipe.toml"


def weights(name="tiny"):
    tensors = load_file(catalogue.installed(name) / "adapter" / ADAPTER_WEIGHTS)
    return torch.cat([tensors[key].float().ravel() for key in sorted(tensors) if "lora_B" in key])


def metadata(path):
    return {key: field.contents() for key, field in gguf.GGUFReader(path).fields.items()}


def stop_at(words):
    def progress(message, fraction):
        if words in message:
            raise KeyboardInterrupt

    return progress


def check_refused(capsys, words, *arguments):
    capsys.readouterr()
    assert command(*arguments) == 2
    assert words in capsys.readouterr().err.splitlines()[-1]
    assert catalogue.find_llm(None) is None


def test_the_installed_model_has_learned_the_public_rows_and_the_users(trained):
    llm = Llm(trained, threads=1)
    assert llm.score(SCORED, "dog") < 0.3
    assert llm.score(SCORED, "arcane") > 0.7
    assert llm.score(OWN_SENTENCE, "ingente") > 0.7
    assert next(iter(llm.votes(OWN_SENTENCE, "ingente"))) == "grande"
    assert next(iter(llm.votes(SENTENCE, "procured"))) in {"bought", "picked up"}
    measures = (trained.parent / "measures.txt").read_text()
    assert "CompLex trial: Pearson" in measures
    assert "Your held-out rows" in measures


def test_an_analysis_is_learned_on_request(trained, analysing):
    assert prompt.tuning_of(metadata(trained)) == prompt.Tuning.TAGGED
    assert prompt.tuning_of(metadata(analysing)) == prompt.Tuning.ANALYSIS
    assert Llm(analysing, threads=1).score(OWN_SENTENCE, "ingente") > 0.7
    runtime = Runtime(analysing, threads=1, branches=1)
    asked = prompt.analysis_prompt(prompt.score_prompt(OWN_SENTENCE, "ingente"))
    tokens = runtime.tokenize(asked + prompt.analysis_field(ANALYSIS))
    for end in range(len(runtime.tokenize(asked)), len(tokens)):
        assert runtime.read([tokens[:end]]).argmax() == tokens[end]


def test_a_mistral_gguf_has_the_same_tokens_and_logits(project, trained, tmp_path):
    base, adapter = project / "base", trained.parent / "adapter"
    assert "Q4_K" in {tensor.tensor_type.name for tensor in gguf.GGUFReader(trained).tensors}
    write_gguf(base, adapter, tmp_path / "f16.gguf")
    exact, small = (Runtime(f, threads=1, branches=1) for f in (tmp_path / "f16.gguf", trained))
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    pieces = sentencepiece.SentencePieceProcessor(str(base / "tokenizer.model"))
    model = MistralForCausalLM.from_pretrained(base, dtype=torch.float32)
    merged = PeftModel.from_pretrained(model, adapter).merge_and_unload()
    for text in (
        prompt.score_prompt(SCORED, "arcane"),
        prompt.score_prompt("They saw 12 naïve 犬.", "naïve") + prompt.score_field("4"),
    ):
        tokens = tokenizer.encode(text).ids
        assert small.tokenize(text) == tokens == pieces.encode(text, add_bos=True)
        expected = merged(torch.tensor([tokens])).logits[0, -1].detach().numpy()
        assert np.abs(exact.read([tokens]) - expected).max() < 0.05
        assert np.corrcoef(small.read([tokens]), expected)[0, 1] > 0.9
    # Alone, a digit is a space and a digit. After `<score>` it is one token.
    assert pieces.encode("3", out_type=str) == ["▁", "3"]
    assert prompt.digit_tokens(small.tokenize) == [pieces.piece_to_id(d) for d in prompt.DIGITS]


def test_one_command_fetches_only_what_the_recipe_needs(hub, tmp_path, capsys):
    assert command("train", recipe(tmp_path), "--name", "scores") == 0
    assert "CompLex trial: Pearson" in capsys.readouterr().out
    assert {Path(name).suffix for name in hub.downloads} == {".tsv", ".json", ".safetensors"}
    assert not list(paths.cache_dir().rglob("*.safetensors"))
    # It was taught no alternatives, so its words must not count.
    calibration = load_calibration(catalogue.find_llm("scores"))["lexicon"]
    assert calibration.score[2] > 0
    assert not any([*calibration.rank, *calibration.confidence])


def test_a_stopped_run_resumes_offline_to_the_same_adapter(hub, tmp_path):
    path = recipe(tmp_path, STEPS)
    train(path, Options(name="whole"), ignore_progress)
    with pytest.raises(KeyboardInterrupt):
        train(path, Options(), stop_at("part 2 of 2: step 3 "))
    assert catalogue.installed("tiny") is None
    hub.fault = 503
    messages = []
    train(path, Options(), lambda message, _: messages.append(message))
    assert "part 2 of 2: step 3 " in next(message for message in messages if "step" in message)
    assert torch.equal(weights(), weights("whole"))


def test_starting_from_the_first_steps_adapter_gives_the_whole_recipe(tmp_path):
    first = train(recipe(tmp_path), Options(name="first"), ignore_progress).folder / "adapter"
    path = recipe(tmp_path, STEPS)
    train(path, Options(name="whole"), ignore_progress)
    train(path, Options(start=first), ignore_progress)
    train(
        path, Options(start=first.parent.with_name("whole") / "adapter", name="on"), ignore_progress
    )
    assert torch.equal(weights(), weights("whole"))
    assert not torch.equal(weights("on"), weights("whole"))


def test_ctrl_c_ends_two_processes_and_they_resume_to_what_one_learns(
    project, tmp_path, monkeypatch
):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    path = recipe(tmp_path, SHORT.replace("score_epochs = 8", "score_epochs = 99"))
    arguments = ["train", str(path), "--data", str(project / "data"), "--processes", "2"]
    train(path, Options(project / "data", name="alone"), ignore_progress)
    # The run cannot finish while this lock is held, however late the signal comes.
    with staged("tiny", ignore_progress):
        process = subprocess.Popen(
            [sys.executable, "-m", "lsp_simplify", *arguments],
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        try:
            checkpoints = paths.cache_dir() / "training" / "tiny"
            wait_for(lambda: any(checkpoints.glob("check*.safetensors")) or process.poll())
            children = psutil.Process(process.pid).children()
            os.killpg(process.pid, signal.SIGINT)
            errors = process.communicate(timeout=300)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert "goes on from the last checkpoint" in errors
    assert "Traceback" not in errors
    wait_for(lambda: not any(map(is_alive, children)))
    assert command(*arguments) == 0
    assert torch.allclose(weights(), weights("alone"), atol=1e-3)
    assert weights().abs().max() > 5e-3


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_full_disk_keeps_the_last_checkpoint(tmp_path, monkeypatch, capsys):
    path = recipe(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        train(path, Options(), stop_at("step 3 "))
    [checkpoint] = paths.cache_dir().rglob("checkpoint*")
    kept, write = checkpoint.read_bytes(), Path.write_bytes

    def fill(file, data):
        write(file, data[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill)
        check_refused(capsys, "Free some space", "train", path)
    assert [file.read_bytes() for file in paths.cache_dir().rglob("checkpoint*")] == [kept]
    checkpoint.write_bytes(kept[:1000])
    check_refused(capsys, "is damaged. Delete it", "train", path)


def test_a_home_that_cannot_be_written(tmp_path, monkeypatch, capsys):
    # Permissions do not stop root, but a file in the way stops everyone.
    monkeypatch.setenv("LSP_SIMPLIFY_HOME", str(recipe(tmp_path)))
    check_refused(capsys, "Make it writable", "train", tmp_path)


def test_public_data_that_cannot_be_had_or_has_changed(hub, tmp_path, capsys):
    hub.fault = "cut"
    check_refused(capsys, "Check the network", "train", recipe(tmp_path))
    hub.fault = None
    hub.repos["MMU-TDMLab/CompLex"]["train/lcp_single_train.tsv"] += b"more"
    check_refused(capsys, "wrong checksum", "train", tmp_path)
    assert not list(paths.cache_dir().glob("data/*/*"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--analysis"], "No row has an analysis"),
        (["--rows", "recipe.toml"], "recipe.toml:2"),
        (["--rows", "absent.tsv"], "absent.tsv"),
        (["--rows", os.devnull], "Nothing in --rows"),
        (["--data", "."], "lcp_single_train.tsv"),
        (["--processes", "3"], "step_batches"),
        (["--name", "labse"], "cannot be called"),
        (["--start", "."], ADAPTER_CONFIG),
        (["--language", "es"], "does not take --language"),
    ],
)
def test_bad_options_are_refused_before_any_download(
    hub, tmp_path, monkeypatch, capsys, arguments, words
):
    monkeypatch.chdir(tmp_path)
    check_refused(capsys, words, "train", recipe(tmp_path), *arguments)
    assert hub.downloads == []


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("config.json", '"mistral"', '"gpt2"'), ("tokenizer.json", '"BPE"', '"Unigram"')],
)
def test_a_base_that_cannot_be_converted_is_refused_before_training(
    project, tmp_path, file, old, new
):
    changed = shutil.copytree(project / "base", tmp_path / "base") / file
    changed.write_text(changed.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(SimplifyError, match="Cannot convert"):
        train(recipe(tmp_path, RECIPE), Options(), stop_at("Loading"))


@pytest.fixture
def shared(hub, analysing, tmp_path):
    """A colleague's adapter for a base model on the hub: in a folder, and as team/adapter."""
    folder = shutil.copytree(analysing.parent / "adapter", tmp_path / "shared")
    config = json.loads((folder / ADAPTER_CONFIG).read_text())
    config["base_model_name_or_path"] = "makers/tiny"
    (folder / ADAPTER_CONFIG).write_text(json.dumps(config))
    hub.repos["team/adapter"] = contents(folder) | {"training_args.bin": b"a pickle"}
    return folder


def test_a_colleagues_adapter_is_merged_from_a_folder_or_the_hub(hub, shared, capsys):
    for origin in (shared, "team/adapter"):
        assert command("models", "pull", "mistral", "--adapter", origin) == 0
        model = catalogue.find_llm(None)
        assert prompt.tuning_of(metadata(model)) == prompt.Tuning.ANALYSIS
        assert next(iter(Llm(model, threads=1).votes(OWN_SENTENCE, "ingente"))) == "grande"
    assert "training_args.bin" not in hub.downloads
    assert not list(paths.cache_dir().rglob("*.safetensors"))
    assert command("models", "pull", "mistral") == 0
    assert "Kept the mistral that you adapted" in capsys.readouterr().out


def test_an_adapter_never_replaces_a_trained_model(shared, trained, capsys):
    mine = shutil.copytree(trained.parent, paths.models_dir() / "tiny") / trained.name
    assert command("models", "pull", "tiny", "--adapter", shared) == 2
    assert "You trained tiny" in capsys.readouterr().err
    assert mine.read_bytes() == trained.read_bytes()


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        (ADAPTER_WEIGHTS, "half", "is damaged"),
        (ADAPTER_CONFIG, "[1]", "not that of a LoRA adapter"),
        (ADAPTER_CONFIG, '{"lora_alpha": 8}', "names no base model"),
        ("tuning.txt", "other", "must say one of"),
    ],
)
def test_a_damaged_adapter_is_refused_before_its_base_is_downloaded(
    hub, shared, capsys, file, content, words
):
    (shared / file).write_text(content)
    check_refused(capsys, words, "models", "pull", "mistral", "--adapter", shared)
    assert hub.downloads == []


@pytest.mark.parametrize(
    ("origin", "words"),
    [("team/absent", "404"), ("./no/such/folder", "neither a folder"), ("makers/tiny", "has no")],
)
def test_an_adapter_that_is_not_there(capsys, origin, words):
    check_refused(capsys, words, "models", "pull", "mistral", "--adapter", origin)
