"""The plugin, in a real headless Neovim."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import require

HERE = Path(__file__).parent
PLUGIN = HERE.parent.parent / "editors" / "nvim"
ENABLE = 'vim.lsp.enable("lsp-simplify")'


@pytest.fixture
def nvim(editor_env, tmp_path):
    require(shutil.which("nvim"), "needs Neovim")
    version = subprocess.check_output(["nvim", "--version"], text=True)
    require(tuple(map(int, re.findall(r"\d+", version)[:2])) >= (0, 11), "needs Neovim 0.11")

    def run(init, script, *arguments):
        config = tmp_path / "init.lua"
        config.write_text(f"vim.opt.runtimepath:append([[{PLUGIN}]])\n{init}", encoding="utf-8")
        result = subprocess.run(
            ["nvim", "--headless", "-n", "-i", "NONE", "-u", config, "-l", script, *arguments],
            env=editor_env,
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            timeout=400,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def configured(**settings):
    config = json.dumps({"settings": {"lsp-simplify": settings}})
    return f'vim.lsp.config("lsp-simplify", vim.json.decode([[{config}]]))\n{ENABLE}'


def fix_a_word(nvim, tmp_path, awaited, **settings):
    file = tmp_path / "café notes.md"
    file.write_text("# Notes\n\n🐙 We utilize ink.\n", encoding="utf-8")
    seen = json.loads(nvim(configured(**settings), HERE / "drive.lua", file, awaited))
    assert seen["marked"] == "utilize"
    assert "use" in seen["message"]
    assert "complexity" in seen["hover"]
    assert awaited in seen["hover"]
    assert "use" in seen["menu"][0]
    assert file.read_text(encoding="utf-8") == "# Notes\n\n🐙 We use ink.\n"
    return seen


def test_diagnostic_hover_and_quick_fix_on_the_lexicon(nvim, tmp_path):
    fix_a_word(nvim, tmp_path, "Scored from the word alone", stage="lexicon")


def test_diagnostic_hover_and_quick_fix_on_the_gguf(nvim, tmp_path, small_model, context_model):
    seen = fix_a_word(nvim, tmp_path, "Scored from the LLM", model=str(small_model))
    assert "of 10 votes" in seen["hover"]
