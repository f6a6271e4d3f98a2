import pytest

from tasks.project import layout
from tasks.project.problems import InputError
from tasks.project.yaml_files import parse_yaml


def test_scalars_stay_as_typed():
    file = parse_yaml("arxiv: 2010.04240\nscore: 28.20\ngain: +0.50\nlanguage: no\nid: 007", "f")
    assert list(file.content.values()) == ["2010.04240", "28.20", "+0.50", "no", "007"]


def test_every_field_has_its_line():
    file = parse_yaml("# a comment\ntables:\n  - id: a\n  - id: b\n    grid: |\n      x\n", "f")
    assert file.line(("tables", 1, "id")) == 4
    assert file.line(("tables", 1, "absent")) == 4
    assert file.text_starts["tables", 1, "grid"] == 6


def test_own_keys_win_over_merged_ones():
    file = parse_yaml("a: &base {x: 1, y: 2}\nb: {y: 3, <<: *base}", "f")
    assert file.content["b"] == {"x": "1", "y": "3"}


def test_document_markers_around_one_document_are_fine():
    assert parse_yaml("---\nid: a\n---\n", "f").content == {"id": "a"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id: a\nid: b", "f:2: id: It is already given on line 1"),
        ("id: a\ntitle: Tears: a study", r'f:2: .*holds ": " in quotes'),
        ("tables:\n\t- id: a", "f:2: .*not tabs"),
        ('id: a\ntitle: "Tears\nx: 1\n', "starts on line 2.*not closed"),
        ("a: [1, 2\nb: 3", "not closed"),
        ("id: a\n---\nid: b", "f:3: A second document"),
        ("row: *Ours", "Quote text that starts with \\*"),
        ("a: &loop [*loop]", "No anchor is named loop"),
        ("a: " + "[" * 50 + "]" * 50, "nests deeper than 40"),
        ("```yaml\nid: a\n```", "Remove the ``` lines"),
        ("format:\xa01\nid: a", "Line 1 has a no-break space"),
        ("factors:\n\xa0\xa0norm: x", "f:2: .*indented with no-break spaces"),
        ("factors: {norm:layernorm}", "factors.norm:layernorm: It has no value. Put a space"),
        ("factors: {rate: 0,5}", "quote text with a comma"),
        ("id: a\x00", "plain UTF-8"),
    ],
)
def test_bad_yaml_gets_its_line_and_a_fix(text, expected):
    with pytest.raises(InputError, match=expected):
        parse_yaml(text, "f")


def test_aliases_cannot_blow_a_small_file_up():
    lines = ["a0: &a0 [x, x]"] + [f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]" for n in range(1, 35)]
    with pytest.raises(InputError, match="over 2,000,000 values"):
        parse_yaml("\n".join(lines), "f")


def test_windows_files_read_like_clean_ones(tmp_path):
    path = tmp_path / "f"
    path.write_bytes("\ufeffid: Δ\r\nx: 1\r\n".encode())
    assert layout.read_text(path, "f") == "id: Δ\nx: 1\n"


def test_other_encodings_and_huge_files_are_refused_by_name(tmp_path):
    path = tmp_path / "f"
    path.write_bytes("id: a\ntitle: 2 ± 1".encode("cp1252"))
    with pytest.raises(InputError, match="f:2: It is not UTF-8"):
        layout.read_text(path, "f")
    with path.open("wb") as stream:
        stream.truncate(layout.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 32 MB"):
        layout.read_text(path, "f")
