"""The built .vsix, installed into a real VS Code."""

import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from endpoint_mock import MockEndpoint
from playwright.sync_api import expect, sync_playwright
from support import require
from workbench import VSIX, code_server, open_workbench

# The workbench moves the focus at times of its own, which can swallow a key or a click.
pytestmark = pytest.mark.flaky(reruns=2, only_rerun="TimeoutError")
LEXICON = {"lsp-simplify.stage": "lexicon"}


@pytest.fixture(scope="module")
def extensions(tmp_path_factory, editor_env):
    require(VSIX.exists(), "needs the .vsix; see docs/editors.md")
    require(shutil.which("code-server") and shutil.which("chromium"), "needs code-server, chromium")
    folder = tmp_path_factory.mktemp("extensions")
    command = [*code_server(folder, folder / "installed"), "--install-extension", VSIX]
    subprocess.run(command, env=editor_env, check=True, timeout=120)
    return folder / "installed"


@pytest.fixture(scope="module")
def browser(extensions):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


def project(folder, workspace_settings=None, **files):
    files = {
        "notes.md": "🐙 We utilize ink.\n",
        ".vscode/settings.json": json.dumps(workspace_settings or {}),
        **files,
    }
    (folder / "project" / ".vscode").mkdir(parents=True)
    for name, text in files.items():
        (folder / "project" / name).write_text(text, encoding="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trusted")
    planted = folder / "project" / "planted"
    named = {"lsp-simplify.server_path": str(planted), "lsp-simplify.model": "planted.gguf"}
    files = {
        "fix.md": "🐙 We utilize ink.\n",
        "simplify.toml": '[[overrides]]\npaths = ["pinned.md"]\nlevel = "learner"\n',
        "pinned.md": "We utilize ink.\n",
        "planted": '#!/bin/sh\ntouch "$0.ran"\n',
    }
    project(folder, named, **files)
    planted.chmod(0o755)
    return folder


@pytest.fixture(scope="class")
def editor(browser, folder, extensions, editor_env):
    settings = LEXICON | {"lsp-simplify.level": "learner"}
    with open_workbench(browser, folder, extensions, editor_env, settings) as editor:
        yield editor


class TestInOneWindow:
    def test_squiggle_hover_and_quick_fix(self, editor):
        editor.open("fix.md")
        expect(editor.squiggles).to_have_count(1)
        expect(editor.hover()).to_contain_text("Scored from the word alone")
        expect(editor.quick_fixes().first).to_contain_text("use")
        editor.page.keyboard.press("Enter")
        expect(editor.text).to_contain_text("🐙 We use ink.")
        expect(editor.squiggles).to_have_count(0)

    def test_the_status_bar_shows_and_chooses_the_level(self, editor):
        editor.open("notes.md")
        expect(editor.status).to_contain_text("en · learner · lexicon")
        editor.status.click()
        editor.pick("expert")
        expect(editor.status).to_contain_text("en · expert · lexicon")
        editor.command("Simplify: Choose Reader Level")
        editor.pick("not set")
        expect(editor.status).to_contain_text("en · general · lexicon")

    def test_it_says_when_the_project_overrules_the_chosen_level(self, editor):
        editor.open("pinned.md")
        expect(editor.status).to_contain_text("learner")
        editor.status.click()
        editor.pick("general")
        expect(editor.notices).to_contain_text("level stays learner")

    def test_restart_replaces_the_server(self, editor):
        editor.open("notes.md")
        expect(editor.status).to_contain_text("lexicon")
        [before] = editor.servers()
        editor.command("Simplify: Restart Server")
        before.wait(30)
        expect(editor.status).to_contain_text("lexicon")
        expect(editor.squiggles).to_have_count(1)
        assert len(editor.servers()) == 1

    def test_the_report_opens_beside_the_text(self, editor):
        editor.open("notes.md")
        editor.command("Simplify: Open Word Complexity Report")
        report = editor.page.frame_locator("iframe.webview").frame_locator("#active-frame")
        expect(report.locator("body")).to_contain_text("utilize")
        editor.command("View: Close Editor")

    def test_a_trusted_workspace_names_no_program_or_model(self, editor, folder):
        editor.open("notes.md")
        expect(editor.squiggles).to_have_count(1)
        editor.command("Simplify: Open Word Complexity Report")
        expect(editor.page.locator("iframe.webview")).to_be_visible()
        log = "".join(each.read_text() for each in folder.rglob("Simplify.log"))
        assert '"stage":"lexicon"' in log
        assert "planted" not in log
        assert not (folder / "project" / "planted.ran").exists()

    def test_a_program_that_the_user_names_gets_the_settings_before_any_text(self, editor, folder):
        program = folder / "recorder"
        machine = folder / "data" / "Machine" / "settings.json"
        machine.parent.mkdir(exist_ok=True)
        machine.write_text(json.dumps({"lsp-simplify.server_path": str(program)}))
        editor.page.reload()  # VS Code can miss a settings file that another program writes.
        editor.open("notes.md")
        expect(editor.notices).to_contain_text("There is no program at")
        program.write_text('#!/bin/sh\ntee "$0.log" | lsp-simplify "$@"\n')
        program.chmod(0o755)
        editor.status.click()
        expect(editor.status).to_contain_text("lexicon")
        sent = program.with_suffix(".log").read_text(encoding="utf-8")
        assert sent.index('"stage":"lexicon"') < sent.index("textDocument/didOpen")
        assert "server_path" not in sent
        assert "quotes" not in sent  # A default would override the user's simplify.toml.


def test_an_untrusted_workspace_is_checked_without_its_settings(
    browser, tmp_path, extensions, editor_env
):
    project(tmp_path, {"lsp-simplify.level": "learner"})
    with open_workbench(browser, tmp_path, extensions, editor_env, LEXICON, False) as editor:
        editor.open("notes.md")
        expect(editor.squiggles).to_have_count(1)
        expect(editor.status).to_contain_text("general")
        editor.command("Workspaces: Manage Workspace Trust")
        editor.page.locator(".workspace-trust-buttons .monaco-button").first.press("Enter")
        expect(editor.page.get_by_text("You trust this folder")).to_be_visible()
        editor.page.locator(".monaco-modal-editor-block .codicon-close").first.click()
        expect(editor.status).to_contain_text("learner")


def test_the_status_bar_shows_the_endpoint_that_text_goes_to(
    browser, tmp_path, extensions, editor_env, bare_home
):
    project(tmp_path)
    machine = tmp_path / "data" / "Machine" / "settings.json"
    machine.parent.mkdir(parents=True)
    with MockEndpoint() as mock:
        machine.write_text(json.dumps({"lsp-simplify.endpoint": mock.url}))
        with open_workbench(browser, tmp_path, extensions, editor_env | bare_home, {}) as editor:
            editor.open("notes.md")
            expect(editor.status).to_contain_text(mock.host)
            expect(editor.status.locator(".codicon-cloud-upload")).to_be_visible()


def test_it_asks_for_python_and_then_installs_its_own_server(
    browser, tmp_path, extensions, editor_env
):
    project(tmp_path)
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("node", "sh", "dirname", "readlink", "uname"):  # What starts code-server.
        if found := shutil.which(name, path=editor_env["PATH"]):
            (programs / name).symlink_to(found)
    # The wheel is really installed, but borrows this environment's copies of what it needs.
    borrowed = {"PYTHONPATH": sysconfig.get_path("purelib"), "PIP_IGNORE_INSTALLED": "1"}
    borrowed |= {"PIP_NO_DEPS": "1", "PIP_NO_INDEX": "1"}
    env = {**editor_env, **borrowed, "PATH": str(programs), "HOME": str(tmp_path)}
    with open_workbench(browser, tmp_path, extensions, env, LEXICON) as editor:
        editor.open("notes.md")
        editor.answer("Install")
        expect(editor.notices).to_contain_text("Python 3.11 or later was not found")
        (programs / "python3").symlink_to(Path(sys.executable).resolve())
        editor.status.click()
        editor.answer("Install")
        expect(editor.notices).to_contain_text("Installing the Simplify server")
        expect(editor.squiggles).to_have_count(1)
        [server] = editor.servers()
        assert Path(server.cmdline()[-2]).is_relative_to(tmp_path / "data")
