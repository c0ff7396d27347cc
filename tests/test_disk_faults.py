"""A full disk, a home folder that cannot be written, and Ctrl-C. No text is ever lost."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from client import Client
from support import assert_refused, run, wait_until, write

from lsp_simplify.cli.main import main

TEXT = "We utilize it.\n" + "The dog sat by the door.\n" * 10
FIXED = TEXT.replace("utilize", "use")
# The real command, on a disk with room for the first 100 bytes of a file.
FULL_DISK = """
import resource, sys
from lsp_simplify.cli.main import main

sys.dont_write_bytecode = True
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
sys.exit(main(sys.argv[1:]))
"""


def on_full_disk(*arguments, cwd, env=None, stdout=subprocess.PIPE):
    command = [sys.executable, "-c", FULL_DISK, *arguments]
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", **(env or {})}
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, text=True, cwd=cwd, env=env
    )


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.is_file()}


def allow(editor, word, scope, file):
    arguments = [word, scope, file.as_uri()]
    editor.request("workspace/executeCommand", command="lsp-simplify.allow", arguments=arguments)


@pytest.fixture
def read_only_home(tmp_path_factory):
    """Permissions do not stop root, but a file in the way stops everyone."""
    (home := tmp_path_factory.mktemp("home") / "file").touch()
    names = "HOME", "LSP_SIMPLIFY_HOME", "LSP_SIMPLIFY_CONFIG", "HF_HOME", "XDG_CACHE_HOME"
    return {"HF_HUB_OFFLINE": "1", **dict.fromkeys(names, str(home / "folder"))}


def test_fix_on_a_full_disk_keeps_the_file_and_goes_on(tmp_path):
    write(tmp_path, {"a.md": TEXT, "b.md": "We utilize it."})
    result = on_full_disk("fix", "--write", "--stage", "lexicon", ".", cwd=tmp_path)
    assert result.returncode == 2 and "cannot write a.md" in result.stderr
    assert contents(tmp_path) == {"a.md": TEXT, "b.md": "We use it."}


@pytest.mark.parametrize("command", [["report", "-o"], ["check", "--write-baseline"]])
def test_a_full_disk_keeps_the_earlier_report_or_baseline(tmp_path, command):
    write(tmp_path, {"a.md": TEXT * 3})
    arguments = *command, "out", "--stage", "lexicon", "a.md"
    assert run(*arguments, cwd=tmp_path).returncode == 0
    before = contents(tmp_path)
    assert_refused(on_full_disk(*arguments, cwd=tmp_path), "cannot write out")
    assert contents(tmp_path) == before


def test_check_needs_no_room_for_its_cache_but_says_when_its_output_is_cut(tmp_path, bare_home):
    write(tmp_path, {"a.md": TEXT})
    arguments = "check", "--stage", "context", "a.md"
    result = on_full_disk(*arguments, cwd=tmp_path, env=bare_home)
    assert (result.returncode, result.stderr) == (0, "") and "“utilize”" in result.stdout
    with (tmp_path / "out").open("w") as out:
        result = on_full_disk("check", "--stage", "lexicon", "a.md", cwd=tmp_path, stdout=out)
    assert_refused(result, "too large")


def test_allowing_a_word_on_a_full_disk_keeps_the_list(tmp_path, offline):
    write(tmp_path, files := {"simplify-words.txt": "commence\n" * 20})
    with Client(program=["-B", "-c", FULL_DISK, "serve"], env=offline) as editor:
        found = editor.open(TEXT, (tmp_path / "a.md").as_uri())
        allow(editor, "utilize", "project", tmp_path / "a.md")
        [warning] = editor.warnings()
        assert "cannot write" in warning and "simplify-words.txt" in warning
        assert found and editor.change(None, TEXT, (tmp_path / "a.md").as_uri()) == found
    assert contents(tmp_path) == files


def test_commands_work_without_a_home_folder(tmp_path, read_only_home):
    write(tmp_path, {"a.md": TEXT})
    for command in (["check"], ["report"], ["fix", "--write"]):
        result = run(*command, "a.md", cwd=tmp_path, env=read_only_home)
        assert result.returncode == 0 and "Traceback" not in result.stderr
        assert "LSP_SIMPLIFY_HOME" in result.stderr and "lexicon stage alone" in result.stderr
    assert contents(tmp_path).keys() == {"a.md", "simplify-report.html"}
    assert contents(tmp_path)["a.md"] == FIXED


def test_without_a_home_folder_a_word_can_still_be_allowed_in_a_project(tmp_path, read_only_home):
    file = tmp_path / "a.md"
    with Client(env=read_only_home) as editor:
        assert editor.open(TEXT, file.as_uri())
        allow(editor, "utilize", "user", file)
        allow(editor, "utilize", "project", file)
        [warning] = editor.warnings()
        assert "cannot write" in warning and "words.txt" in warning
        assert editor.change(None, TEXT, file.as_uri()) == []
    assert contents(tmp_path) == {"simplify-words.txt": "utilize\n"}


def start_fix(folder, *options, env=None):
    """As from a terminal, even if the tests were started with Ctrl-C ignored."""
    program = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    program += "import lsp_simplify.__main__"
    return subprocess.Popen(
        [sys.executable, "-c", program, "fix", *options, "."],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=folder,
        env={**os.environ, **(env or {})},
        start_new_session=True,
    )


def test_ctrl_c_at_a_prompt_keeps_what_was_accepted(tmp_path):
    write(tmp_path, {"a.md": TEXT + TEXT, "b.md": TEXT})
    with start_fix(tmp_path, "--stage", "lexicon") as process:
        process.stdin.write(b"1\n")
        process.stdin.flush()
        shown = b""
        while shown.count(b"\n> ") < 2:
            more = process.stdout.read1()
            assert more, "it has ended"
            shown += more
        # Python would not notice a signal that came just before it began to wait for the answer.
        wait_until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_SLEEPING)
        os.killpg(process.pid, signal.SIGINT)
        assert b"1 word replaced" in process.communicate(timeout=120)[1]
    assert contents(tmp_path) == {"a.md": FIXED + TEXT, "b.md": TEXT}


def test_ctrl_c_while_a_model_loads_leaves_no_worker(tmp_path, bare_home):
    write(tmp_path, {"a.md": TEXT})
    with start_fix(tmp_path, "--stage", "context", env=bare_home) as process:
        children = psutil.Process(process.pid).children
        wait_until(lambda: any(each.num_threads() > 1 for each in children()))  # It is listening.
        workers = children()
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=120)[1]
    wait_until(lambda: all(map(has_ended, workers)))
    assert contents(tmp_path) == {"a.md": TEXT}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_ctrl_c_in_the_middle_of_a_write_leaves_each_file_whole(tmp_path, monkeypatch):
    write(tmp_path, {"a.md": TEXT, "b.md": TEXT})

    def interrupt_the_second(_):
        if Path(tmp_path, "a.md").read_text() == FIXED:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt_the_second)
    assert main(["fix", "--write", "--stage", "lexicon", str(tmp_path)]) == 130
    assert contents(tmp_path) == {"a.md": FIXED, "b.md": TEXT}
