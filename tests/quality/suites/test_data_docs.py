import great_expectations.expectations as gxe
import lxml.html

from tests.quality.suites.support import save_suite

MARKUP = "<img src=x.png>"


def test_the_pages_show_failures_keep_text_as_text_and_load_nothing(vision, caplog):
    vision.edit("papers/vision.yaml", "| 76.1  |", f"| 76.1  |\n      | Odd | {MARKUP} |")
    save_suite(
        vision,
        "index",
        "reported",
        gxe.ExpectColumnValuesToNotMatchRegex(column="text", regex=MARKUP),
        gxe.ExpectColumnDistinctValuesToBeInSet(column="text", value_set=["a"], description=MARKUP),
        notes=f"Our **own** rules. ![a picture](x.png) {MARKUP}",
    )
    vision.write("expectations/broken.json", "{")
    vision.check()
    assert not vision.project.data_docs.exists()
    old = vision.write(".remeasure/data-docs/result-deleted.html", "")

    finished = vision.command("data-docs")
    assert (finished.status, "data-docs/index.html" in finished.out) == (0, True)
    assert not old.exists()
    assert not caplog.records
    pages = {it.name: lxml.html.parse(it).getroot() for it in vision.project.data_docs.iterdir()}
    texts = {name: " ".join(page.body.text_content().split()) for name, page in pages.items()}
    assert "Failed index reported 0 of 2" in texts["index.html"]
    assert "Succeeded gate.cells paper files" in texts["index.html"]
    assert "expectations/broken.json:1: It is not valid JSON" in texts["index.html"]
    assert f"{MARKUP} 1 vision/main/Odd/top-1" in texts["result-index.html"]
    assert "Our own rules." in texts["suite-index.html"]
    for page in pages.values():
        assert not page.xpath("//script | //img | //link | //iframe | //*[@src]")
        assert {link for *_, link, _ in page.iterlinks()} <= {*pages, "x.png"}
