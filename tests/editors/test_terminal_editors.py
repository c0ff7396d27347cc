"""The Helix and Emacs configs, in the real editors, on a terminal."""

import shutil
import subprocess
import time
from pathlib import Path

import pytest
from support import require

EDITORS = Path(__file__).parent.parent.parent / "editors"


class Terminal:
    """A tmux server of our own, reading no config."""

    def __init__(self, folder, env):
        self._folder, self._env = folder, {**env, "LC_ALL": "C.UTF-8"}

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.sock", *arguments]
        options = {"cwd": self._folder, "env": self._env, "encoding": "utf-8"}
        return subprocess.run(command, capture_output=True, **options).stdout

    def start(self, *command):
        self.tmux("new-session", "-d", "-x", "110", "-y", "32", "-c", self._folder, *command)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def expect(self, text):
        deadline = time.monotonic() + 60
        while text not in (screen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, f"no {text!r} in:\n{screen}"
            time.sleep(0.3)


@pytest.fixture
def terminal(tmp_path, editor_env):
    require(shutil.which("tmux"), "needs tmux")
    (tmp_path / "simplify.toml").write_text('stage = "lexicon"\n')
    (tmp_path / "notes.md").write_text("🐙 We utilize ink.\n", encoding="utf-8")
    terminal = Terminal(tmp_path, editor_env)
    yield terminal
    terminal.tmux("kill-server")


def test_helix(terminal, editor_env):
    require(shutil.which("hx"), "needs Helix")
    config = Path(editor_env["XDG_CONFIG_HOME"]) / "helix"
    shutil.copytree(EDITORS / "helix", config)
    terminal.start("hx", "notes.md:1:7")
    terminal.expect("may be hard")
    terminal.press("Space", "k")
    terminal.expect("Scored from the word alone")
    terminal.press("Space", "a")
    terminal.expect("→ use")
    terminal.press("Enter")
    terminal.expect("We use ink.")


def test_emacs(terminal):
    # Compiling Emacs's own packages in the background would only burn CPU and cover the screen.
    setup = "(progn (setq native-comp-deferred-compilation nil) (package-activate-all))"
    emacs = ["emacs", "-q", "--no-splash", "--eval", setup]
    has_modes = [*emacs, "--batch", "-l", "eglot", "-l", "markdown-mode"]
    found = shutil.which("emacs") and subprocess.run(has_modes, capture_output=True).returncode == 0
    require(found, "needs Emacs with eglot and markdown-mode")
    terminal.start(*emacs, "-nw", "-l", EDITORS / "emacs" / "lsp-simplify.el", "+1:8", "notes.md")
    terminal.expect("Flymake[0 0 1]")
    terminal.press("C-f")
    terminal.expect("complexity")
    terminal.press("M-x", "eldoc-doc-buffer", "Enter")
    terminal.expect("Scored from the word alone")
    terminal.press("M-x", "eglot-code-actions", "Enter")
    terminal.expect("→ use")
    terminal.press("Enter")
    terminal.expect("We use ink.")
