"""Config files and word lists."""

import json
import tomllib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import jsonschema
import pytest
from support import run, write

from lsp_simplify import Settings, SimplifyError, settings_for
from lsp_simplify.config.config_file import OVERRIDE_KEYS, TOP_KEYS
from lsp_simplify.config.resolver import Resolver
from lsp_simplify.config.word_lists import add_words, read_words
from lsp_simplify.levels import LEVELS
from lsp_simplify.settings import STAGES
from lsp_simplify.words.languages import LANGUAGES

BY_PATH = """
level = "learner"
exclude = ["old/", "!old/keep.md"]
prefer = { leverage = "use", big = ["large", "great"] }
[[overrides]]
paths = ["./api/"]
level = "expert"
allow = ["edifice"]
[[overrides]]
paths = ["intro.md"]
level = "general"
"""


def test_precedence(tmp_path, user_folder):
    def level(**layers):
        return Resolver(**layers).resolve(tmp_path / "a.md").settings.level

    assert level() == "general"
    write(user_folder, {"simplify.toml": 'level = "expert"'})
    assert level() == level(editor={"level": None}) == "expert"
    assert level(editor={"level": "general"}) == "general"
    write(tmp_path, {"simplify.toml": 'level = "learner"'})
    assert level(editor={"level": "general"}) == "learner"
    assert level(options={"level": "expert"}) == "expert"
    assert level(files=False) == "general"


def test_settings_by_path(tmp_path):
    write(tmp_path, {"simplify.toml": BY_PATH, "sub/simplify.toml": ""})
    names = "a.md", "api/a.md", "api/intro.md", "sub/a.md", "x/api/a.md"
    found = [settings_for(tmp_path / name) for name in names]
    assert [each.level for each in found] == ["learner", "expert", "general", "general", "expert"]
    assert (found[0].allow, found[2].allow) == (set(), {"edifice"})
    excluded = [Resolver().resolve(tmp_path / "old" / n).excluded for n in ("a.md", "keep.md")]
    assert excluded == [True, False]


def test_only_a_pyproject_with_our_table_counts(tmp_path):
    files = {
        "pyproject.toml": '[tool.lsp-simplify]\nlevel = "expert"',
        "a/pyproject.toml": '[project]\ndependencies = ["lsp-simplify"]',
        "a/b/pyproject.toml": "[someone else's mistake",
    }
    write(tmp_path, files)
    assert settings_for(tmp_path / "a/b/c.md").level == "expert"


def test_word_lists_add_up_and_are_found_beside_the_config_file(tmp_path, user_folder):
    write(user_folder, {"words.txt": "mine"})
    files = {
        "simplify.toml": 'word_lists = ["words.txt"]\nallow = ["inline"]',
        "words.txt": "# A comment\n  prior   to # why\n\nC#\n",
        "docs/simplify-words.txt": "near",
    }
    write(tmp_path, files)
    assert settings_for(tmp_path / "docs/a.md").allow == {
        "mine",
        "inline",
        "prior to",
        "C#",
        "near",
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('levle = "expert"', "did you mean 'level'"),
        ("mark-all = true", "did you mean 'mark_all'"),
        ('[[overrides]]\npath = ["a"]', "did you mean 'paths'"),
        ('[[overrides]]\nlevel = "expert"', "needs paths"),
        ('[overrides]\npaths = ["a"]', "double brackets"),
        ("[tool.lsp_simplify]", "did you mean 'tool.lsp-simplify'"),
        ('allow = "word"', "must be a list"),
        ('quotes = "yes"', "true or false"),
        ("level = expert", "line 1"),
        ('word_lists = ["none.txt"]', "missing"),
        ('prefer = { a = "<script>" }', "plain words"),
        ('model = "inside.gguf"', "only your own settings"),
        ('endpoint = "http://127.0.0.1:1/v1"', "only your own settings"),
        ('endpoint_key_env = "HOME"', "only your own settings"),
        ('[[overrides]]\npaths = ["*"]\nendpoint = "x"', "unknown setting 'endpoint'"),
        ('[[overrides]]\npaths = ["*"]\nmodel = "x"', "unknown setting 'model'"),
        ('word_lists = ["../secret.txt"]', "outside the project"),
        ('word_lists = ["link.txt"]', "outside the project"),
        ('word_lists = [".git/config"]', "outside the project"),
    ],
)
def test_a_mistake_or_an_overreach_is_named(tmp_path, text, cause):
    write(tmp_path, {"secret.txt": "secret", "project/simplify.toml": text})
    (tmp_path / "project/link.txt").symlink_to(tmp_path / "secret.txt")
    with pytest.raises(SimplifyError, match=cause):
        settings_for(tmp_path / "project/a.md")
    problems = []
    assert (
        Resolver(complain=problems.append).resolve(tmp_path / "project/a.md").settings == Settings()
    )
    assert cause in problems[0]


def test_a_project_list_that_links_outside_is_not_written(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/simplify-words.txt").symlink_to(tmp_path / "not-there-yet")
    with pytest.raises(SimplifyError, match="outside the project"):
        Resolver().project_list(tmp_path / "project")


def test_the_user_may_name_any_file(tmp_path, user_folder):
    write(tmp_path, {"far.txt": "far"})
    config = f"model = 'my.gguf'\nword_lists = ['{tmp_path / 'far.txt'}']"
    write(user_folder, {"simplify.toml": config, "my.gguf": ""})
    settings = settings_for(tmp_path / "a.md")
    assert (settings.model, settings.allow) == (str(user_folder / "my.gguf"), {"far"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_adding_a_word_keeps_the_rest(tmp_path, encoding):
    file, text = tmp_path / "words.txt", "# Café\r\nZebra\r\n\r\napple # why"
    file.write_bytes(text.encode(encoding))
    add_words(file, ["zebra", "mango", "mango"])
    assert file.read_bytes() == f"{text}\r\nmango\r\n".encode(encoding)
    assert list(tmp_path.iterdir()) == [file]


def test_writers_at_once_lose_no_word(tmp_path):
    file, words = tmp_path / "words.txt", [f"word{n}" for n in range(150)]
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        list(pool.map(add_words, [file] * len(words), [[word] for word in words]))
    assert sorted(read_words(file)) == sorted(words)


def test_the_schema_agrees_with_the_reader():
    schema = json.loads(run("config", "--schema").stdout)
    assert set(schema["properties"]) == set(TOP_KEYS)
    assert set(schema["properties"]["overrides"]["items"]["properties"]) == set(OVERRIDE_KEYS)
    language, level, stage = (schema["definitions"][key] for key in ("language", "level", "stage"))
    choices = [language["enum"], level["anyOf"][0]["enum"], stage["enum"]]
    assert choices == [["auto", *LANGUAGES], list(LEVELS), list(STAGES)]
    jsonschema.validate({"level": "clinic:general-0.012"}, schema)
    jsonschema.validate(tomllib.loads(BY_PATH), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"overrides": [{"paths": ["a"], "level": "Easy!"}]}, schema)


def test_config_shows_what_holds(tmp_path):
    write(tmp_path, {"simplify.toml": BY_PATH})
    shown = " ".join(run("config", "api/a.md", cwd=tmp_path).stdout.split())
    assert "level expert" in shown and str(tmp_path / "simplify.toml") in shown


def test_predict_reads_no_config(tmp_path, user_folder):
    for folder in (tmp_path, user_folder):
        write(folder, {"simplify.toml": "not TOML"})
    arguments = "predict", "--task", "ls", "--stage", "lexicon", "-"
    assert "\tuse" in run(*arguments, stdin="We utilize it.\tutilize", cwd=tmp_path).stdout
