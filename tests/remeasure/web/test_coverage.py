"""What could not be checked, by cause: on the page, in the terminal and in the view."""

import pytest

NO_PROTOCOL = "    dataset: imagenet\n    split: test\n"
QUOTES = "{quotes: {paper: <b>absent, table: t, row: r}, factors:"
ODD_CELLS = """\
id: sizes
tables:
  - id: layers
    grid: "| | kind |\\n|-|-|\\n| a | conv 3x3 |"
"""


@pytest.fixture(scope="module")
def lab(new_lab):
    """Five claims have no ±, four no protocol, and one quotes a paper that is not there."""
    lab = new_lab()
    for at in range(4):
        paper = lab.vision_paper.replace("vision", f"p{at}").replace(NO_PROTOCOL, "")
        lab.write(f"papers/p{at}.yaml", paper)
    lab.write("papers/vision.yaml", lab.vision_paper.replace("{factors:", QUOTES, 1))
    lab.write("papers/sizes.yaml", ODD_CELLS)
    lab.write("papers/broken.yaml", "id: [")
    lab.printed = " ".join(lab.command("check").out.split())
    return lab


@pytest.fixture(scope="module")
def client(lab, serving):
    with serving(lab) as client:
        yield client


def causes(client, **parameters):
    return client.words("/coverage", "//*[@class='summary']", **parameters)


def test_each_cause_is_listed_once_and_the_most_useful_come_first(client, lab):
    listed = causes(client)
    assert len(listed) == len(lab.column("select distinct cause from coverage where cause <> ''"))
    assert [it[:32] for it in listed[:4]] == [
        "A file could not be loaded, so i",
        "A row quotes a paper that is not",
        "A claim's table gives no ±, so i",
        "The paper file gives a claim's t",
    ]
    # The second of these is five times as frequent, but its remedy seldom applies.
    assert listed[4].startswith("It is not known how a table's rows differ")
    assert listed[5].startswith("No other table makes the same comparison")


def test_a_cause_has_its_remedy_and_the_file_and_line_of_each_subject(client):
    (card,) = client.page("/coverage").xpath("//section[contains(., 'gives no ±')]")
    assert "type the table as a grid" in card.find_class("remedy")[0].text_content()
    assert len(card.xpath(".//li")) == 3
    (everything,) = card.xpath(".//a[.='Show all 5']/@href")
    subjects = client.words(f"/coverage{everything}", "//section//li")
    assert len(subjects) == 5
    assert subjects[0] == (
        "p0/gain Its table is listed at papers/p0.yaml:3 . See papers/p0.yaml:14 ."
    )


def test_the_documented_parameters_still_choose_a_check_and_an_outcome(client):
    (only,) = causes(client, check="cells", outcome="unchecked")
    assert "were not read as numbers" in only
    assert 'such as "conv 3x3"' in client.words("/coverage", check="cells")[0]
    flagged = client.words("/coverage", "//section//li/b", outcome="flagged")
    assert flagged == [*(f"p{at}/gain" for at in range(4)), "vision/gain"]
    passed = {"check": "incomparable_protocol", "outcome": "passed"}
    assert client.words("/coverage", "//section//li/b", **passed) == ["vision/gain"]


def test_a_users_text_stays_text_and_an_unknown_cause_is_an_empty_page(client):
    assert "The paper <b>absent is not loaded." in client.words("/coverage")[0]
    assert "Nothing has this cause" in client.words("/coverage", cause="'; --", check="'")[0]


def test_the_terminal_names_the_most_useful_causes_with_their_remedies(lab):
    assert "is not loaded. Add that paper with `remeasure add`" in lab.printed
    assert "cannot be told from noise. (5 times) If the paper gives a spread" in lab.printed
    assert "Start with p0/gain, at papers/p0.yaml:3." in lab.printed
    assert "were not read as numbers" not in lab.printed


def test_following_the_remedies_lets_the_checks_run(new_lab):
    lab = new_lab()
    lab.write("papers/p0.yaml", lab.vision_paper.replace(NO_PROTOCOL, ""))
    lab.check()
    skipped = "select check_name from coverage where priority = 'medium' order by all"
    assert lab.column(skipped) == ["incomparable_protocol", "within_noise"]
    lab.edit("papers/p0.yaml", "    grid:", f"{NO_PROTOCOL}    grid:")
    for cell in ("76.1", "78.4"):
        lab.edit("papers/p0.yaml", cell, f"{cell} ± 0.1")
    lab.check()
    assert lab.column(skipped) == []
