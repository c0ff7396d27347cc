"""What the editor clients say about the server is true. These need no editor."""

import json
import re
from pathlib import Path

from lsp_simplify import Settings, __version__
from lsp_simplify.levels import LEVELS
from lsp_simplify.prose.formats import FORMATS, format_of
from lsp_simplify.settings import KEYS, STAGES
from lsp_simplify.store import catalogue
from lsp_simplify.words.languages import LANGUAGES

EDITORS = Path(__file__).parent.parent.parent / "editors"
CODE = {name for name, format in FORMATS.items() if format.line_comment}
# Editors send a notebook's cells as Markdown.
PROSE = set(FORMATS) - CODE - {"notebook"}


def read(path):
    return (EDITORS / path).read_text(encoding="utf-8")


MANIFEST = json.loads(read("vscode/package.json"))
PROPERTIES = MANIFEST["contributes"]["configuration"]["properties"]
SETTINGS = {name.removeprefix("lsp-simplify."): each for name, each in PROPERTIES.items()}


def formats(language_ids):
    return {format_of("", each, comments=True) for each in language_ids}


def test_the_extension_has_the_servers_version():
    assert MANIFEST["version"] == __version__


def test_the_extension_offers_every_setting_and_choice():
    assert set(SETTINGS) == {*KEYS, "server_path"}
    assert SETTINGS["level"]["enum"] == ["", *LEVELS]
    assert SETTINGS["stage"]["enum"] == ["", *STAGES]
    assert SETTINGS["language"]["enum"] == ["", "auto", *LANGUAGES]
    assert Settings.from_mapping({key: SETTINGS[key]["default"] for key in KEYS}) == Settings()


def test_every_setting_is_documented():
    for key in KEYS:
        assert SETTINGS[key]["markdownDescription"]
        assert f"`{key}`" in read("vscode/README.md")
        assert f"`{key}`" in read("nvim/doc/lsp-simplify.txt")


def test_a_workspace_can_set_no_free_text_and_an_untrusted_one_nothing():
    """Free text is how a program, a model or an endpoint would be named."""
    for each in SETTINGS.values():
        if each["type"] == "string" and "enum" not in each:
            assert each["scope"] == "machine"
    restricted = MANIFEST["capabilities"]["untrustedWorkspaces"]["restrictedConfigurations"]
    assert set(restricted) == set(PROPERTIES)


def test_the_clients_send_every_format():
    languages = json.loads(read("vscode/src/languages.json"))
    assert formats(languages["prose"]) == PROSE
    assert formats(languages["code"]) == CODE
    filetypes = re.search(r"filetypes = \{(.*?)\}", read("nvim/lsp/lsp-simplify.lua"), re.DOTALL)
    assert formats(re.findall(r'"(.*?)"', filetypes[1])) == PROSE


def test_the_extension_offers_the_catalogues_models():
    parts = {name for model in catalogue.MODELS.values() for name in model.needs}
    offered = {each["label"]: each for each in json.loads(read("vscode/src/models.json"))}
    assert set(offered) == set(catalogue.MODELS) - parts
    for name, each in offered.items():
        model = catalogue.MODELS[name]
        size = sum(catalogue.MODELS[part].source.size for part in (name, *model.needs))
        assert (each["stage"], each["description"]) == (model.stage, catalogue.size_text(size))
