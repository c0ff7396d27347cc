"""Bytes to text and back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_simplify import SimplifyError
from lsp_simplify.prose.files import Encoding, read_file, read_text, write_file


@pytest.mark.parametrize("text", ["é", "Café", "It’s", "“Hi”", "£5 – ½", "À é", "See §§ 3-4."])
def test_short_windows_files(tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize("codec", ["cp932", "euc_jp"])
@pytest.mark.parametrize("text", ["懸念", "We utilize it. 日本語", "この表現には懸念がある。\r\n"])
def test_japanese_files_are_read_and_written_back_as_they_were(tmp_path, text, codec):
    (tmp_path / "a").write_bytes(text.encode(codec))
    read, encoding = read_file(tmp_path / "a")
    assert read == text and encoding.encode(read, "it") == text.encode(codec)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["A \x1b[1mcafé\x1b[0m.", "We utilize\0 it in a café."])
def test_colours_or_a_stray_nul_do_not_make_a_short_text_binary(tmp_path, text, codec):
    (tmp_path / "a").write_bytes(text.encode(codec))
    assert read_text(tmp_path / "a") == text


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cf"])),
    st.sampled_from([("utf-8", ""), *((c, "\ufeff") for c in ("utf-8", "utf-16-le", "utf-16-be"))]),
)
def test_text_is_read_and_written_back_as_it_was(tmp_path_factory, text, saved):
    file, (codec, bom) = tmp_path_factory.getbasetemp() / "text", saved
    file.write_bytes((bom + text).encode(codec))
    read, encoding = read_file(file)
    assert read == text
    assert encoding.encode(read, "it") == file.read_bytes()


def test_a_write_keeps_links_and_permissions_or_changes_nothing(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.write_text("old")
    file.chmod(0o640)
    link.symlink_to(file)
    write_file(link, "new", Encoding())
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o640
    with pytest.raises(SimplifyError, match="has no"):
        write_file(file, "東京", Encoding("cp1252"))
    file.chmod(0o440)
    with pytest.raises(SimplifyError, match="read-only"):
        write_file(file, "newer", Encoding())
    assert file.read_text() == "new" and sorted(tmp_path.iterdir()) == [file, link]
