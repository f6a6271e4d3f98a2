import os
import re
from pathlib import Path

import pypdfium2
import pytest

from tasks.load.document_files import documents_at

ABLATIONS = """\
---
title: 'Steps: "all" of them'
first_author: Müller
arxiv: 2401.00010
---
| | Acc (test) | params |
|---|---|---|
| Prior (Lee et al., 2021) | 76.1 | 25M |
| Baseline | 77.1 | 25M |
| + Mixup | 78.0 | 25M |
| + FixNorm | 78.5 | 25M |
| Full # ours: {all} | 79.0 | 25M |
| w/o EMA | 78.7 | 25M |
| − Dropout | 78.1 | 25M |

| Model | Aug | EMA | F1 |
|---|---|---|---|
| A | | ✗ | 1.0 |
| B | ✓ | ✗ | 2.0 |
| null | ✓ | ✓ | 3.0 |

| | BLEU |
|---|---|
| PreNorm | 1.0 |
| PostNorm | 2.0 |
"""
DRAFT = "papers/muller2024.yaml"


@pytest.fixture(scope="module")
def added(new_lab):
    lab = new_lab()
    lab.write("papers/le.yaml", "id: le\nfirst_author: Le\npublished: 2020-06-01")
    lab.write("papers/lee.yaml", "id: lee\nfirst_author: Lee\npublished: 2020-06-01")
    lab.write("record/LIT-007.md", "---\narxiv: 2401.00010\n---\n")
    lab.write("my paper.md", ABLATIONS)
    finished = lab.command("add", "my paper.md")
    assert (finished.status, "3 tables" in finished.out) == (0, True)
    assert lab.check() == ""
    return lab


def test_the_draft_loads_unedited_and_accuses_nobody(added):
    (paper,) = added.rows("from internal.papers where source_id = ?", DRAFT)
    assert (paper["title"], paper["arxiv"]) == ('Steps: "all" of them', "2401.00010")
    assert paper["record"] == "LIT-007"
    assert added.column("select count(*) from claim_verdicts") == [0]
    (cell,) = added.rows("from reported where text = '76.1'")
    assert (cell["metric"], cell["split"], cell["location"]) == (
        "accuracy",
        "test",
        "my paper.md:8",
    )


def test_steps_and_ticks_become_factors(added):
    factors = {row["row_label"]: row["factors"] for row in added.rows("from reported")}
    for label, expected in {
        "Baseline": {"mixup": "false", "fixnorm": "false"},
        "+ Mixup": {"mixup": "true", "fixnorm": "false"},
        "+ FixNorm": {"fixnorm": "true"},
        "Full # ours: {all}": {"ema": "true", "dropout": "true"},
        "w/o EMA": {"ema": "false", "dropout": "true"},
        "− Dropout": {"dropout": "false"},
        "A": {"aug": "false", "ema": "false"},
        "null": {"aug": "true", "ema": "true"},
    }.items():
        assert expected.items() <= factors[label].items(), label
    assert "mixup" not in factors["+ FixNorm"]
    assert factors["Prior (Lee et al., 2021)"] == {}


def test_it_asks_only_what_would_unlock_a_check(added):
    text = (added.root / DRAFT).read_text()
    (question,) = [line for line in text.splitlines() if "TODO" in line]
    assert "Prior (Lee et al., 2021)" in question
    assert "quotes: {paper: lee," in question
    assert added.column("select factors from reported where row_label = 'PreNorm'") == [
        {"placement": "pre", "fixnorm": "false"}
    ]
    assert (
        added.rows(
            "from coverage where starts_with(subject, 'muller2024/') and outcome <> 'passed'"
        )
        == []
    )


def test_the_candidate_claims_are_valid_and_clean_once_uncommented(added, new_lab):
    head, claims = (added.root / DRAFT).read_text().split("\nclaims:\n")
    lab = new_lab()
    lab.write("my paper.md", ABLATIONS)
    lab.write(DRAFT, f"{head}\nclaims:\n" + re.sub(r"(?m)^  # (?=[- ] )", "  ", claims))
    assert lab.check() == ""
    credits = lab.column("select credits[1] from internal.claims")
    assert credits == ["mixup", "aug", "placement"]
    assert lab.column("select count(*) from tickets") == [0]


def test_nothing_is_overwritten(added):
    before = (added.root / DRAFT).read_text()
    for arguments, status, expected in (
        (["my paper.md"], 0, "is already there, as"),
        (["my paper.md", "--id", "lee"], 2, 'already a paper "lee"'),
        (["my paper.md", "--id", "../out"], 2, "Use letters"),
        (["my paper.md", "record/LIT-007.md", "--id", "two"], 2, "names one paper"),
        (["absent.pdf"], 2, "no such file"),
    ):
        finished = added.command("add", *arguments)
        assert (finished.status, expected in finished.out + finished.err) == (status, True)
    assert (added.root / DRAFT).read_text() == before
    assert len(list(added.root.glob("papers/*"))) == 3


def by_kim(title, score):
    front = f"---\ntitle: {title}\nfirst_author: Kim\narxiv: 2403.000{score}\n---\n"
    return f"{front}| | F1 |\n|---|---|\n| Ours | {score}.0 |\n"


LATEX = r"""\documentclass{article}\begin{document}
\begin{table}\caption{Scores}\begin{tabular}{lr} & F1 \\ Ours & 71.5 \\ \end{tabular}\end{table}
\end{document}"""


def test_a_folder_is_added_with_unique_ids_and_each_document_once(lab):
    lab.write("list/a.md", by_kim("Sparse Nets", 11))
    lab.write("list/b.md", by_kim("The Dense Nets", 12))
    lab.write("list/deeper/c.md", by_kim("Dense Layers", 13))
    lab.write("list/deeper/a (1).md", by_kim("Sparse Nets", 11))
    lab.write("list/source/main.tex", LATEX)
    lab.write("list/source/figure.pdf", "no document of its own")
    lab.write("list/cover.png", "")
    lab.write("list/settings.yaml", "a: 1")
    (lab.root / "list/deeper/loop").symlink_to("..")
    finished = lab.command("add", "list")
    assert (finished.status, finished.err) == (0, "")
    assert "4 added, 1 already there." in finished.out
    assert "Left out 2 files of other kinds: cover.png, settings.yaml" in finished.out
    assert lab.check() == ""
    assert {it["paper_id"]: it["value"] for it in lab.rows("from reported")} == {
        "kim2024": 11,
        "kim2024-dense": 12,
        "kim2024-dense-2": 13,
        "source": 71.5,
    }
    assert "5 already there." in lab.command("add", "list").out


def blank_pdf(path, pages):
    path.parent.mkdir(parents=True, exist_ok=True)
    with pypdfium2.PdfDocument.new() as pdf:
        for _ in range(pages):
            pdf.new_page(100, 100)
        pdf.save(path)


def test_a_stray_tex_file_does_not_hide_the_papers_around_it(tmp_path):
    draft = LATEX + r"\cite{kim2024} \includegraphics[page=2]{figures/plots}"
    (tmp_path / "draft.tex").write_text(draft)
    for name in ("README.md", "curve.csv"):
        (tmp_path / name).write_text("a,b")
    for name, pages in {"draft.pdf": 9, "figures/plots.pdf": 3, "figures/unused.pdf": 1}.items():
        blank_pdf(tmp_path / name, pages)
    assert documents_at(tmp_path, ".") == ([tmp_path], [], [])

    blank_pdf(tmp_path / "kim2024.pdf", 9)
    (tmp_path / "lee").mkdir()
    (tmp_path / "lee/main.tex").write_text(LATEX)
    (tmp_path / "saved.html").write_text("<p>Words.</p>")
    documents, others, _ = documents_at(tmp_path, ".")
    assert [it.name for it in documents] == ["draft.tex", "kim2024.pdf", "main.tex", "saved.html"]
    assert len(others) == 5


def test_a_pipe_or_a_closed_subfolder_stops_no_other_document(lab, monkeypatch):
    lab.write("list/a.md", by_kim("Nets", 11))
    lab.write("list/closed/b.md", by_kim("Other nets", 12))
    lab.write("list/~$open.xlsx", "")
    os.mkfifo(lab.root / "list/pipe.txt")
    iterdir = Path.iterdir

    # The tests may run as root, whom no mode keeps out.
    def refusing(folder):
        if folder.name == "closed":
            raise PermissionError(13, "Permission denied", str(folder))
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refusing)
    finished = lab.command("add", "list", "list/pipe.txt")
    assert "1 added, 2 not added." in finished.out
    assert "closed: It cannot be read: Permission denied." in finished.err
    assert "pipe.txt: It is a pipe" in finished.err


def test_one_bad_document_stops_no_other_and_each_says_what_was_read(lab):
    lab.write("broken.pdf", "%PDF-1.4 and no more")
    lab.write("blank.html", "<html><body></body></html>")
    lab.write("prose.md", "Only words.")
    lab.write("good.md", by_kim("Nets", 11))
    lab.write("other form.md", by_kim("Nets", 11) + "\nIn another form.")
    names = ("broken.pdf", "blank.html", "prose.md", "good.md", "other form.md")
    finished = lab.command("add", *names)
    assert finished.status == 2
    assert "broken.pdf: " in finished.err
    assert "blank.html: Nothing was read in it" in finished.err
    assert "No table was found in it" in finished.out
    assert "kim2024 is arXiv 2403.00011 too" in finished.out
    assert "3 added, 2 not added." in finished.out
    assert lab.check() == ""
    assert lab.column("select detail from coverage where subject = 'prose'") == [
        "No table was found in prose.md."
    ]


def test_a_heading_alone_opens_no_ticket_until_a_person_confirms_it(lab):
    rows = [
        f"| Task {at} | {score} |" for at, score in enumerate(("80.4", "0.9964", "91.2", "95.0"))
    ]
    lab.write("t.md", "\n".join(["| | Accuracy |", "|---|---|", *rows]))
    assert (lab.command("add", "t.md").status, lab.check()) == (0, "")
    assert lab.rows("from findings") == []
    lab.edit("papers/t.yaml", "from: Table 1", "from: Table 1\n    metric: accuracy")
    assert (lab.check(), lab.column("select check_name from tickets")) == ("", ["impossible_value"])


def test_a_real_pdf_lands_in_reported_with_page_numbers(lab, shared):
    assert lab.command("add", str(shared / "papers/pdf/2102.11972-narang.pdf")).status == 0
    assert lab.check() == ""
    cells = lab.rows("from reported where factors['norm'] = 'rmsnorm' and uncertainty is not null")
    found = {(cell["value"], cell["location"].rpartition(", ")[2]) for cell in cells}
    assert {(2.167, "page 8"), (2.209, "page 15")} <= found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Model,F1\nMine,1\nWith K=1,2\nWith K=4,3\nRival,4\nNo EMA,5",
            {"With K=4": {"k": "4"}, "Rival": {}, "No EMA": {"ema": "false"}},
        ),
        (
            "Model,Encoder,,Decoder,\n,Drop,Norm,Drop,F1\nRMSNorm,✓,✓,✗,1\n<<,✗,✓,✗,2",
            {
                "RMSNorm": {"norm": "rmsnorm", "has_norm": "true"}
                | {"encoder_drop": "true", "decoder_drop": "false"}
            },
        ),
        ("Model,x,5/x\nViT/5,1.0,2.0\nViT,3.0,4.0", {"ViT": {}}),
        ("Model,F1\nA / -,1.0\nA / -,2.0", {"A / -": {}, "A / - #2": {}}),
        ("Kind,F1\nOverall,1.0\n- Hate,2.0\n- Fraud,3.0", {"Overall": {}, "- Hate": {}}),
        (
            "Model,F1\nBase,1.0\n+ CPO (Ours),2.0\n+ SFT+DPO,3.0\n+ a fine way of saying it,4.0",
            {"Base": {"cpo": "false"}, "+ CPO (Ours)": {"cpo": "true"}, "+ SFT+DPO": {}},
        ),
    ],
)
def test_only_what_a_table_really_says_becomes_a_factor(lab, text, expected):
    lab.write("t.csv", text)
    assert (lab.command("add", "t.csv").status, lab.check()) == (0, "")
    factors = {row["row_label"]: row["factors"] for row in lab.rows("from reported")}
    assert {label: factors[label] for label in expected} == expected


FAMILIES = """\
| | Params | Ops | Step/s | Score |
|---|---|---|---|---|
| Vanilla | 223M | 11T | 3.5 | 70.0 ± 0.1 |
| RMS Norm | 223M | 11T | 3.6 | 72.0 ± 0.1 |
| Gate | 223M | 11T | 3.5 | 50.0 ± 0.1 |
| Gate + LayerNorm | 223M | 11T | 3.2 | 60.0 ± 0.1 |
| + ScaleNorm | 223M | 11T | 3.2 | 61.0 ± 0.1 |
"""


def test_a_draft_suggests_a_score_and_takes_no_step_for_a_whole_system(lab):
    lab.write("t.md", FAMILIES)
    assert lab.command("add", "t.md").status == 0
    tables, claims = (lab.root / "papers/t.yaml").read_text().split("\nclaims:\n")
    assert "rows:" not in tables
    assert set(re.findall(r"column: (.*)", claims)) == {"Score"}
    assert re.findall(r"treatment: (.*)", claims)[0] == "RMS Norm"
    assert "70.0 ± 0.1 → 72.0 ± 0.1" in claims


def test_the_vocabulary_counts_as_it_is_now(lab):
    lab.write("t.md", FAMILIES)
    lab.write("vocabulary.yaml", "factors: {gate: {levels: [")
    finished = lab.command("add", "t.md")
    assert (finished.status, "vocabulary.yaml:" in finished.err) == (2, True)
    lab.write("vocabulary.yaml", "factors: {gate: {levels: {true: [Gate]}}}")
    assert lab.command("add", "t.md").status == 0
    assert "treatment: Gate\n" in (lab.root / "papers/t.yaml").read_text()
