"""Invented papers, each with one unaided finding of one kind."""

from tests.tasks.read.pdf.pages import Page


def table(number, caption, *lines):
    head, *rows = lines
    rule = "|".join("---" for _ in head.split("|"))
    grid = "\n".join(f"|{it}|" for it in (head, rule, *rows))
    return f"Table {number}: {caption}\n\n{grid}\n"


def paper(title, *parts):
    return "\n\n".join([f"# {title}", "## Results", *parts])


HEAD = "Model|Reef|Bay|Shore"
ROWS = ["Linear|61.3|55.8|70.4", "Forest|66.9|60.2|74.5", "Boosted|68.4|63.7|75.8"]
ROWS += ["ConvNet|71.6|64.9|79.2"]
BEST = "KelpNet|74.8|69.1|81.4"
CAPTION = "Accuracy on three surveys."
SCORES = table(1, CAPTION, HEAD, *ROWS, BEST)
AVERAGES = [f"{row}|{it}" for row, it in zip(ROWS, ("62.5", "67.2", "69.3", "71.9"), strict=True)]
AVERAGED = table(1, CAPTION, f"{HEAD}|Avg.", *AVERAGES, f"{BEST}|79.1")
SENTENCE = "KelpNet reaches 74.3 on Reef."
TRUE_TITLE = "Mapping Tidal Forests with Sonar"
_WIDE = "Model|North|South|East|West"
_CEDAR = "63.4|74.8|57.7|45.2"
_TREES = ["Alder|61.3|72.5|55.1|47.9", "Birch|60.2|70.1|54.6|44.4"]
_SEEDS = {
    "Linear": (61.3, 55.8, 70.4),
    "Forest": (66.9, 60.2, 74.5),
    "Boosted": (68.4, 63.7, 75.8),
    "ConvNet": (71.6, 64.9, 79.2),
    "KelpNet": (74.8, 69.1, 81.4),
}


def _by_survey(dataset, shift):
    return [
        f"{name} {dataset}|" + "|".join(f"{it + shift:.1f}" for it in row)
        for name, row in _SEEDS.items()
    ]


PAPERS = {
    "average": paper("Kelp", AVERAGED),
    "total": paper(
        "Kelp",
        table(
            1,
            "Images.",
            "Survey|Train|Dev|Test|Extra",
            "Reef|1213|347|529|761",
            "Bay|2341|458|613|837",
            "Shore|3127|571|743|919",
            "Total|6681|1376|1985|2517",
        ),
    ),
    "across": paper(
        "Kelp",
        table(
            1,
            "Accuracy, averaged over the surveys.",
            "Model|day|night",
            *("Linear|62.5|52.2", "Forest|67.2|56.9", "Boosted|69.3|59.0"),
            *("ConvNet|71.9|61.6", "KelpNet|77.1|64.8"),
        ),
        table(2, "All results.", HEAD, *_by_survey("day", 0), *_by_survey("night", -10.3)),
    ),
    "shares": paper(
        "Kelp",
        table(
            1,
            "Judgements.",
            "Rival|Win|Tie|Loss",
            *("Linear|61.3|20.5|18.2", "Forest|52.9|25.4|21.7", "Boosted|48.1|30.3|21.6"),
            *("ConvNet|44.6|28.7|26.7", "Oracle|31.2|45.9|32.9"),
        ),
    ),
    "difference": paper(
        "Kelp",
        table(
            1,
            "Accuracy.",
            "Model|Acc|Δ",
            *("Linear|61.3|", "Forest|66.9|+5.6", "Boosted|68.4|+7.1", "ConvNet|71.6|+10.3"),
            *("Deep|72.7|+11.4", "KelpNet|74.8|+15.5"),
        ),
    ),
    "slip": paper("Kelp", table(1, CAPTION, HEAD, *ROWS, "KelpNet|74.8|6.91|81.4")),
    "emphasis": paper(
        "Kelp",
        table(
            1,
            f"{CAPTION} The best results are in bold.",
            f"{HEAD}|Cove",
            *("Linear|61.3|55.8|70.4|51.2", "Forest|66.9|60.2|74.5|53.3"),
            *("ConvNet|71.6|70.9|79.2|55.4", "KelpNet|**74.8**|**69.1**|**81.4**|**58.6**"),
        ),
    ),
    "conflict": paper(
        "Kelp", SCORES, table(2, "Ablations.", HEAD, *ROWS[2:], "KelpNet|74.8|69.7|81.4")
    ),
    "source": paper(
        "Cedar: Growing Tall Trees", table(1, "Accuracy.", _WIDE, *_TREES, f"Cedar|{_CEDAR}")
    ),
    "quotation": paper(
        "Pines",
        table(
            1,
            "Accuracy.",
            _WIDE,
            "Cedar [1]|63.4|74.8|57.1|45.2",
            "Pine (ours)|66.6|77.7|58.8|49.9",
        ),
        "## References",
        "[1] Ann Oak. Cedar: Growing tall trees. arXiv:2101.00001, 2021.",
    ),
    "value": paper(
        "Kelp", f"Table 1 gives the accuracy of each model. {SENTENCE} So it wins.", SCORES
    ),
    "gain": paper(
        "Kelp", "As Table 1 shows, KelpNet outperforms ConvNet by 5.2 points on Reef.", SCORES
    ),
    "ranking": paper("Kelp", "As Table 1 shows, Forest outperforms ConvNet on Bay.", SCORES),
    "credit": paper(
        "Kelp",
        "Adding gating improves accuracy from 71.2 to 74.0.",
        table(1, "Ablation.", "Net|Gating|Epochs|Acc", "Elm|✗|90|71.2", "Elm|✓|200|74.0"),
    ),
    "noise": paper(
        "Kelp",
        "As Table 1 shows, KelpNet outperforms ConvNet by 0.3 points on Reef.",
        table(
            1,
            CAPTION,
            "Model|Reef|Bay",
            *("Linear|61.3 ± 2.1|55.8 ± 1.9", "ConvNet|74.5 ± 2.4|64.9 ± 2.2"),
            "KelpNet|74.8 ± 2.6|69.1 ± 2.3",
        ),
    ),
    "mistitled": paper("Proceedings of the Seaweed Society", SCORES),
    "noted": paper("Counting Kelp from Drones", SCORES),
}
PAPERS["noted_credit"] = (
    PAPERS["credit"]
    .replace("Adding gating improves", "The table has")
    .replace(" from 71.2 to 74.0", "")
)
NOTES = {"noted": SENTENCE, "noted_credit": "Adding gating improves accuracy from 71.2 to 74.0."}


def add_paper(lab, kind, paper_id=None):
    """Write one of them, with a paper file that has only its source, and its note if it has one."""
    paper_id = paper_id or kind
    lab.write(f"sources/{paper_id}.md", PAPERS[kind])
    keys = f"# Mine.\nid: {paper_id}\nsource: sources/{paper_id}.md  # from the authors\n"
    if kind == "source":
        keys += "arxiv: 2101.00001\n"
    if kind == "mistitled":
        keys += "title: Proceedings of the Seaweed Society\nmetadata_from: document\n"
        keys += f"arxiv: 2101.00002\nrecord: LIT-{paper_id}\n"
        front = f"title: {TRUE_TITLE}\narxiv: '2101.00002'"
        lab.write(f"record/LIT-{paper_id}.md", f"---\n{front}\n---\n")
    if kind in NOTES:
        keys += f"record: LIT-{paper_id}\n"
        lab.write(f"record/LIT-{paper_id}.md", f"---\nversion: 1\n---\n\n{NOTES[kind]}\n")
    return lab.write(f"papers/{paper_id}.yaml", keys)


def write_pdf(folder):
    """Page 2 of paper.pdf has a wrong average, whose number recurs below, and a wrong sentence."""
    page = Page(folder)
    page.text(72, 100, "We count kelp from drones.")
    page.canvas.showPage()
    page.text(72, 100, f"Table 1 gives the accuracy of each model. {SENTENCE}")
    page.text(72, 200, f"Table 1: {CAPTION}")
    page.table(72, 210, [it.split("|") for it in (f"{HEAD}|Avg.", *AVERAGES, f"{BEST}|79.1")])
    page.text(72, 600, "The drones flew 79.1 km.")
    page.prose(72, 612, 8)
    page.canvas.save()
    return page.path
