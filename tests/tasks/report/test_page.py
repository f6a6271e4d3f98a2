from html.parser import HTMLParser

from tasks.report.page import write_report


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text = " ".join(f"{self.text} {data}".split())


def test_the_report_stands_alone_shows_every_seed_and_keeps_text_as_text(lab):
    label = "<script>Ours"
    lab.write("papers/vision.yaml", lab.vision_paper.replace("Ours", label))
    lab.write("papers/broken.yaml", "id: [")
    lab.write("studies/s.yaml", lab.vision_study)
    lab.measure({"Baseline": [70.5, "diverged", 73], label: [72, 75, 76]})
    lab.check()
    write_report(lab.project, [])
    page = Page(lab.project.report.read_text())
    assert "script" not in page.tags
    assert not page.attributes & {"src", "href"}
    for expected in (
        f"{label} test accuracy 72.00, 75.00, 76.00",
        "70.50, – (diverged) , 73.00",
        "the arms also differ in augment (crop → mixup)",
        "not_comparable",
        "papers/broken.yaml:",
    ):
        assert expected in page.text


def test_an_empty_project_has_a_report(lab):
    lab.check()
    write_report(lab.project, [])
    assert "Tickets to work on None." in Page(lab.project.report.read_text()).text
