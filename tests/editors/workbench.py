"""VS Code as a writer sees it: code-server, in Chromium."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

VSIX = Path(__file__).parent.parent.parent / "editors" / "vscode" / "lsp-simplify.vsix"
PATIENCE = 60_000
_ONE_TRY = 5000
QUIET = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
}


def code_server(folder, extensions):
    return [
        shutil.which("code-server"),
        *("--config", folder / "config.yaml"),
        *("--user-data-dir", folder / "data"),
        *("--extensions-dir", extensions),
    ]


@contextmanager
def open_workbench(browser, folder, extensions, env, settings, trusted=True):
    """Opens `folder / "project"`. The rest of `folder` is the editor's own."""
    user = folder / "data" / "User" / "settings.json"
    user.parent.mkdir(parents=True, exist_ok=True)
    user.write_text(json.dumps(QUIET | settings))
    options = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry"]
    options += ["--disable-update-check", "--disable-proxy"]
    options += ["--disable-workspace-trust"] * trusted
    # With VSCODE_CLI it keeps this environment, and does not ask a login shell for another.
    env = {**env, "EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
    log = folder / "code-server.log"
    with log.open("w") as output:
        process = psutil.Popen(
            [*code_server(folder, extensions), *options],
            env=env,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    page = browser.new_page(viewport={"width": 1100, "height": 700})
    try:
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        while not (address := re.search(r"http://127.0.0.1:\d+/", log.read_text())):
            assert process.poll() is None, log.read_text()
            page.wait_for_timeout(100)
        page.goto(f"{address[0]}?folder={folder / 'project'}")
        yield Workbench(page, process)
    finally:
        page.screenshot(path=folder / "last.png")
        page.close()
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()


class Workbench:
    def __init__(self, page, process):
        self.page, self._process = page, process
        self.squiggles = page.locator(".editor-instance .squiggly-info")
        self.text = page.locator(".editor-instance .view-lines")
        self.status = page.locator('.statusbar-item[id="lsp-simplify.lsp-simplify"]')
        self.notices = page.locator(".notifications-toasts")

    def open(self, name):
        self.page.locator(".explorer-folders-view").get_by_text(name, exact=True).dblclick()
        expect(self.page.locator(".tab.active").first).to_contain_text(name)

    def command(self, title):
        """The palette lists what was there when it opened, and closes if it loses the focus."""
        for _ in range(PATIENCE // _ONE_TRY):
            self.page.keyboard.press("Escape")
            self.page.keyboard.press("F1")
            with suppress(PlaywrightTimeout):
                self.page.locator(".quick-input-box input").fill(f">{title}", timeout=_ONE_TRY)
                self._label(title).click(timeout=_ONE_TRY)
                return
        raise AssertionError(f"the palette never offered {title!r}")

    def pick(self, label):
        self._label(label).click()

    def _label(self, label):
        labels = self.page.locator(".quick-input-list .label-name")
        return labels.filter(has_text=re.compile(f"^{re.escape(label)}$")).first

    def answer(self, button):
        self.notices.get_by_role("button", name=button, exact=True).click()

    def hover(self, nth=0):
        self.squiggles.nth(nth).hover(force=True)
        return self.page.locator(".monaco-hover:visible")

    def quick_fixes(self, nth=0):
        self.squiggles.nth(nth).click(force=True)
        self.page.locator(".lightBulbWidget, .codicon-gutter-lightbulb-auto-fix").first.wait_for()
        self.page.keyboard.press("ControlOrMeta+.")
        return self.page.locator(".action-widget .monaco-list-row.action")

    def servers(self):
        found = []
        for each in self._process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if each.cmdline()[-1:] == ["serve"]:
                    found.append(each)
        return found
