"""The plugin, in a real headless Neovim."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from endpoint_mock import MockEndpoint
from support import require

HERE = Path(__file__).parent
PLUGIN = HERE.parent.parent / "editors" / "nvim"
ENABLE = 'vim.lsp.enable("lsp-simplify")'
HEALTH = 'vim.cmd.checkhealth("lsp-simplify")'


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


def configured(**config):
    return f'vim.lsp.config("lsp-simplify", vim.json.decode([=[{json.dumps(config)}]=]))\n{ENABLE}'


def fix_a_word(nvim, tmp_path, awaited, **config):
    file = tmp_path / "café notes.md"
    file.write_text("# Notes\n\n🐙 We utilize ink.\n", encoding="utf-8")
    seen = json.loads(nvim(configured(**config), HERE / "drive.lua", file, awaited))
    assert seen["marked"] == "utilize"
    assert "use" in seen["message"]
    assert "complexity" in seen["hover"]
    assert awaited in seen["hover"]
    assert "use" in seen["menu"][0]
    assert file.read_text(encoding="utf-8") == "# Notes\n\n🐙 We use ink.\n"
    return seen


def test_diagnostic_hover_and_quick_fix_on_the_lexicon(nvim, tmp_path):
    settings = {"lsp-simplify": {"stage": "lexicon", "level": "learner"}}
    seen = fix_a_word(nvim, tmp_path, "Scored from the word alone", settings=settings)
    assert "learners" in seen["message"]


def test_diagnostic_hover_and_quick_fix_on_the_gguf(nvim, tmp_path, small_model, context_model):
    seen = fix_a_word(
        nvim, tmp_path, "Scored from the LLM", init_options={"model": str(small_model)}
    )
    assert "of 10 votes" in seen["hover"]


def evaluate(nvim, tmp_path, init, lua):
    """Runs Lua, and gives back the text of the buffer that it ends in."""
    script = tmp_path / "script.lua"
    script.write_text(f'{lua}\nio.stdout:write(table.concat(vim.fn.getline(1, "$"), "\\n"))')
    return nvim(init, script)


def test_one_line_enables_it_and_the_server_saves_an_allowed_word(nvim, tmp_path):
    (tmp_path / "simplify.toml").write_text('stage = "lexicon"\n')
    (tmp_path / "notes.rst").write_text("We utilize ink.\n")
    lua = """
    vim.cmd.edit("notes.rst")
    assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 1 end))
    vim.cmd.normal("w")
    local function filter(action) return action.title:find("in this project") end
    vim.lsp.buf.code_action({ filter = filter, apply = true })
    assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 0 end))
    """
    assert evaluate(nvim, tmp_path, ENABLE, lua) == "We utilize ink."
    assert "utilize" in (tmp_path / "simplify-words.txt").read_text().split()


def test_checkhealth_reports_the_stages(nvim, tmp_path, offline):
    health = evaluate(nvim, tmp_path, configured(cmd_env=offline), HEALTH)
    assert re.search(r"lexicon +ready", health)
    assert "lsp-simplify models pull context" in health
    assert "ERROR" not in health


def test_checkhealth_says_where_text_goes(nvim, tmp_path, offline):
    with MockEndpoint() as mock:
        options = {"endpoint": mock.url, "endpoint_key_env": "TEAM_KEY"}
        config = configured(cmd_env=offline | {"TEAM_KEY": "ours"}, init_options=options)
        assert f"sent to {mock.host}" in evaluate(nvim, tmp_path, config, HEALTH)
    assert "Bearer ours" in mock.headers[0]


def test_checkhealth_says_what_to_do_without_a_server(nvim, tmp_path):
    health = evaluate(nvim, tmp_path, configured(cmd=[str(tmp_path / "gone"), "serve"]), HEALTH)
    assert "ERROR" in health
    assert "lsp-simplify-install" in health


def test_the_help_page_opens_and_its_tags_are_current(nvim, tmp_path):
    shutil.copytree(PLUGIN / "doc", tmp_path / "doc")
    page = evaluate(nvim, tmp_path, "", 'vim.cmd.helptags("doc") vim.cmd.help("lsp-simplify-cmd")')
    assert ENABLE in page
    assert (tmp_path / "doc" / "tags").read_text() == (PLUGIN / "doc" / "tags").read_text()
