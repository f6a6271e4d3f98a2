"""The pages of systems and datasets, on three papers that report the same models differently."""

import json
from urllib.parse import quote

import pytest
from lxml import etree, html

from remeasure.web.results import address_of

ODD = "<blink>a/../b?c#d%2F&amp;$x^$"
ODD_NAMES = (ODD, "..", "two\nlines", "ends/")


def paper(paper_id, *tables, **more):
    listed = [{"id": f"t{at}", **it} for at, it in enumerate(tables, 1)]
    return json.dumps({"id": paper_id, "tables": listed, **more})


def table(scores, **annotations):
    grid = "| | score |\n|-|-|\n" + "".join(f"| {row} | {it} |\n" for row, it in scores.items())
    return {"grid": grid, "metric": "accuracy", "dataset": "MMLU"} | annotations


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    first = table({"Mistral 7B": "60.10", "Mistral 7B Instruct": 56.3, "My Net": 0.9}, shots=5)
    lab.write("papers/first.yaml", paper("first", first, table({"Mistral 7B": 44.2}, metric="f1")))
    quotes = {"paper": "first", "table": "t1", "row": "Mistral 7B"}
    second = table(
        {"mistral-7b": 62.5, "MyNet": 31.0},
        dataset="Massive Multitask Language Understanding",
        shots=5,
        rows={"mistral-7b": {"quotes": quotes}},
    )
    zero_shot = table({"Mistral 7B": 58.8}, shots=0, split="dev")
    lab.write("papers/second.yaml", paper("second", second, zero_shot, second_hand=True))
    fractions = [table({"Mistral 7B": value, "Gemma 7B": 0.64}) for value in (0.61, 0.62)]
    odd = [table({"A": 1.5, "B": 2.5}, system=it, dataset=it) for it in ODD_NAMES]
    many = table({f"Net{at}x": 20 + at for at in range(60)}, dataset="PIQA")
    lab.write("papers/third.yaml", paper("third", *fractions, *odd, many))

    lab.write("papers/vision.yaml", lab.vision_paper.replace("76.1 ", "76.100"))
    lab.write("studies/small.yaml", f"{lab.vision_study}dataset: toy/shapes\n")
    lab.measure({"Baseline": [40, "diverged", 42], "Ours": [43, 44, 45]})
    rows = "".join(f"vision,Baseline,{seed},76.{seed},full\n" for seed in range(3))
    runs = lab.write("runs.csv", f"paper,row,seed,value,scale\n{rows}")
    lab.command("import-runs", str(runs))
    assert lab.column("select problem from internal.sources where problem is not null") == []
    return lab


@pytest.fixture(scope="module")
def client(lab, serving):
    with serving(lab) as client:
        yield client


def reported(client, address, **parameters):
    return client.words(address, "//td[contains(@class, 'reported')]/b", **parameters)


def plots(client, address):
    """The texts in each plot of a page."""
    pictures = (client.get(it).content for it in client.page(address).xpath("//figure/img/@src"))
    return [etree.fromstring(it).xpath("//*[local-name()='text']/text()") for it in pictures]


def test_a_system_has_the_numbers_of_all_its_spellings_and_of_no_variant(client):
    printed = ["58.8", "60.10", "62.5", "0.61", "0.62", "44.2"]
    assert reported(client, "/systems/Mistral 7B") == printed
    assert reported(client, "/systems/Mistral 7B Instruct") == ["56.3"]
    assert client.get("/systems/Mistral").status_code == 404


def test_a_row_has_its_conditions_its_table_and_its_ticket(client, lab):
    (row,) = client.page("/systems/Mistral 7B").xpath("//tr[td/b='62.5']")
    assert [it.text for it in row.xpath("td[@data-label]")] == ["5", "quoted"]
    assert "second-hand" in row.text_content() and row.xpath("td[contains(@class, 'marked')]")
    (ticket,) = lab.column("select ticket_id from tickets where check_name = 'source_mismatch'")
    assert row.xpath(".//a/@href") == ["/papers/second?table=t1", f"/tickets/{ticket}"]
    assert not client.page("/systems/Mistral 7B").xpath("//tr[td/b='58.8']//a[@title]")


def test_fractions_and_other_metrics_have_axes_of_their_own_and_shots_are_marked(client):
    percentages, fractions = plots(client, "/systems/Mistral 7B")
    notes = [it for it in percentages if "-shot" in it]
    assert notes[0] == "0-shot · dev · 58.8" and notes[2] == "5-shot · split? · quoted · ! 62.5"
    assert len(notes) == 3 and not any("44.2" in it or "0.61" in it for it in percentages)
    assert {"accuracy, printed from 0 to 1", "0.61", "0.62"} <= set(fractions)


def test_a_small_percentage_stays_on_the_axis_of_its_table(client):
    percentages, fractions = plots(client, "/datasets/MMLU")
    assert any(it.endswith("· 0.9") for it in percentages) and "0.9" not in fractions


def test_a_name_that_is_not_resolved_is_shared_with_a_warning(client):
    for spelling in ("My Net", "MyNet"):
        assert reported(client, f"/systems/{spelling}") == ["0.9", "31.0"]
    assert "may mean different things" in client.words("/systems/MyNet")[0]
    assert "may mean different things" not in client.words("/systems/Mistral 7B")[0]


def test_only_a_comparable_measurement_shares_the_axis_of_a_reported_number(client):
    full, reduced = client.words("/systems/Baseline", "//td[@class='ours']/p")
    assert full.startswith("76.100 ± 0.100") and "full scale" in full
    assert reduced.startswith("41.000 ± 1.414 reduced scale on toy/shapes")
    assert "1 failed" in reduced
    together, apart = plots(client, "/systems/Baseline")
    assert {"! 76.100", "76.100 ± 0.100"} <= set(together) and "Baseline" not in together
    assert "Measured at reduced scale, on toy/shapes" in apart and "reported" not in apart
    assert "/studies/rerun" in client.page("/systems/Baseline").xpath("//td//a/@href")


def test_a_dataset_that_only_a_study_uses_shows_its_runs(client):
    (address,) = client.page("/results", q="shapes").xpath("//tbody//a/@href")
    assert "Ours 44.00 ± 1.00 test, 3 seeds" in client.words(address, "//tbody/tr")
    assert "No paper reports" in client.words(address)[0]


def test_a_long_list_is_paged_and_can_be_filtered(client):
    pages = [reported(client, "/datasets/PIQA", page=page) for page in (1, 2)]
    assert list(map(len, pages)) == [50, 10] and len({*pages[0], *pages[1]}) == 60
    assert reported(client, "/datasets/MMLU", shots=0) == ["58.8"]
    assert reported(client, "/datasets/MMLU", metric="f1") == ["44.2"]
    assert reported(client, "/datasets/MMLU", q="INSTRUCT") == ["56.3"]
    assert "No number matches" in client.words("/datasets/MMLU", shots="'; --")[0]


def test_the_index_has_a_row_for_each_name_and_ignores_case_spaces_and_hyphens(client):
    rows = client.words("/results", "//tbody/tr", q="MISTRAL-7b")
    assert rows == ["Mistral 7B 3 6 0", "Mistral 7B Instruct 1 1 0"]
    assert len(client.words("/results", "//tbody/tr", q="my net")) == 1
    assert client.words("/results", "//tbody/tr", q="mmlu") == ["MMLU 3 11 0 0"]
    assert client.words("/results", "//tbody/tr/th", q="%") == [ODD]
    assert "No system matches" in client.words("/results", q="mmlu", kind="systems", page=9)[0]


@pytest.mark.parametrize("aspect", ["system", "dataset"])
@pytest.mark.parametrize("name", ODD_NAMES)
def test_any_text_can_be_a_name(client, aspect, name):
    index = client.page("/results", kind=f"{aspect}s", q=name)
    assert address_of(aspect, name) in index.xpath("//tbody//a/@href")
    page = client.page(address_of(aspect, name))
    assert page.xpath("//h1")[0].text == f"{name} " and not page.xpath("//blink")
    assert len(page.xpath("//tbody/tr")) == 2


def test_an_unknown_name_gets_a_page_that_says_so(client):
    response = client.get(f"/datasets/{quote('<b>none')}")
    assert response.status_code == 404
    assert 'no dataset "<b>none"' in html.fromstring(response.text).get_element_by_id("error").text
