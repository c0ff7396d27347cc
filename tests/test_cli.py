import json

import pytest
from support import assert_refused, run

LEXICON = ("--stage", "lexicon")


def findings(*arguments, **options):
    result = run("check", "--format", "json", *LEXICON, *arguments, **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_check_shows_the_word_in_its_line():
    result = run("check", *LEXICON, "-", stdin="Hi.\n東京 teams utilize \x1b[2Jrail.\n")
    first, line, mark, summary = result.stdout.splitlines()
    assert first.startswith("-:2:10: “utilize” may be hard for general readers. Simpler: use")
    assert (line, mark) == ("    東京 teams utilize  [2Jrail.", " " * 15 + "^" * 7)
    assert (summary, result.returncode) == ("1 finding in 1 file.", 0)
    assert (
        "\x1b["
        in run("check", *LEXICON, "-", stdin="We utilize it.", env={"FORCE_COLOR": "1"}).stdout
    )


def test_json_counts_characters_from_one():
    [finding] = findings("-", stdin="🐙 We utilize ink.")
    assert (finding["path"], finding["line"], finding["column"]) == ("-", 1, 6)
    assert (finding["word"], finding["suggestions"][0]) == ("utilize", "use")
    assert 0 < finding["complexity"] < 1


def test_strict_fails_only_on_findings():
    assert run("check", "--strict", *LEXICON, "-", stdin="We utilize it.").returncode == 1
    assert run("check", "--strict", *LEXICON, "-", stdin="We use it.").returncode == 0


def test_files_as_people_save_them_give_the_same_findings(tmp_path):
    text = "# Café\n\nThe “naïve” café’s staff utilize trays – it’s arduous.\n"
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"):
        for name, end in (("lf", "\n"), ("crlf", "\r\n")):
            (tmp_path / f"é {encoding} {name}.md").write_bytes(
                text.replace("\n", end).encode(encoding)
            )
    (tmp_path / "empty.md").touch()
    (tmp_path / "code.py").write_text("# We utilize it.")
    found = [(each["line"], each["column"], each["word"]) for each in findings(tmp_path)]
    assert found == [(3, 26, "utilize"), (3, 47, "arduous")] * 10


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "missing.md"], "missing.md"),
        (["check", "binary.md"], "binary"),
        (["check", "huge.md"], "limit"),
        (["check", "--language", "klingon", "a.md"], "unknown language"),
        (["check", "--language", "xx", "a.md"], "language"),
        (["check", "--level", "genral", "a.md"], "did you mean 'general'"),
        (["check", "--stage", "best", "a.md"], "unknown stage"),
        (["check", "--model", "none.gguf", "a.md"], "lsp-simplify: "),
        (["check"], "PATH"),
        (["predict", "--task", "lcp", "a.md"], "a.md:1"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, cause):
    (tmp_path / "a.md").write_text("We utilize it.")
    (tmp_path / "binary.md").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    with (tmp_path / "huge.md").open("wb") as huge:
        huge.truncate(50_000_000)
    assert_refused(run(*arguments, cwd=tmp_path), cause)


def test_without_its_model_only_a_plain_check_goes_on(offline):
    plain = run("check", "-", stdin="We utilize it.", env=offline)
    assert plain.returncode == 0 and "utilize" in plain.stdout
    assert "Using the lexicon stage" in plain.stderr
    for arguments in (
        ["check", "--strict"],
        ["check", "--stage", "context"],
        ["predict", "--task", "ls"],
    ):
        result = run(*arguments, "-", stdin="We use it.\tuse", env=offline)
        assert (result.returncode, result.stdout) == (2, "")
        assert "Cannot download" in result.stderr


def test_predict_adds_to_each_row(context_model):
    rows = ["en_1\tenglish\tA big house.\thouse", 'en_2\tenglish\tA "big edifice.\tedifice ']
    scored = run("predict", "--task", "lcp", "-", stdin="\n".join(rows)).stdout.splitlines()
    assert [line.rsplit("\t", 1)[0] for line in scored] == rows
    easy, hard = (float(line.split("\t")[4]) for line in scored)
    assert 0 < easy < hard < 1
    result = run(
        "predict", "--task", "ls", "--language", "en", "-", stdin="He utilized it.\tutilized"
    )
    context, target, *substitutes = result.stdout.rstrip("\n").split("\t")
    assert (context, target, substitutes[0]) == ("He utilized it.", "utilized", "used")
    assert len(substitutes) <= 10


def test_doctor_says_what_to_do_next(offline):
    result = run("doctor", env=offline)
    assert result.returncode == 0
    assert (
        "ready: Catalan, German, English" in result.stdout
        and "models pull context" in result.stdout
    )


def test_doctor_tries_the_models(context_model, small_model):
    said = run("doctor").stdout
    assert "English: ready, answered in" in said and "small.gguf on the" in said
