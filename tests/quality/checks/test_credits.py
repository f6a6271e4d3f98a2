"""confounded_comparison with nothing typed, on invented papers."""

from functools import partial

import pytest

from tasks.extract.statements import extract_statements
from tasks.load.document_cache import ReadSource
from tasks.read.formats import read_document
from tasks.standalone_audit import audit_sources

EPOCHS = "Net|Gating|Epochs|Params|Acc; Elm|✗|90|21M|71.2; Elm|✓|200|24M|74.0"
CONTROL = EPOCHS + "; Elm|✓|90|24M|72.1"
TICKS = "Model|Gating|Replay|F1; Baseline|||71.2; Full model|✓|✓|74.0"
STEPS = "Model|F1; Plain|71.2; + replay|72.3; + gating|74.0"
NAMES = "Method|Backbone|Acc; Baseline|Elm-S|71.2; SoftGate|Oak-L|74.0"
REACTION = "Entry|Ligand|Solvent|Temp (°C)|Yield (%); 1|none|THF|25|42; 2|PPh3|THF|80|81"
SCORES = "Adding gating improves accuracy from 71.2 to 74.0."
GAIN = "Gating yields +2.8 points."

ALARMS = {
    "two scores": (SCORES, EPOCHS),
    "a gain": (GAIN, EPOCHS),
    "a relative gain": ("Gating gives a relative improvement of 3.9%.", EPOCHS),
    "due to": ("The gain of 2.8 is due to gating.", TICKS),
    "a removal": ("Removing the gating costs 2.8.", TICKS),
    "a hyphenated gain": ("The 2.8-point drop is caused by removing gating.", TICKS),
    "with": ("With gating, Elm outperforms its baseline by 2.8 points.", EPOCHS),
    "effectiveness": ("We get 74.0 against 71.2, showing the effectiveness of gating.", TICKS),
    "an unknown wording": ("Accuracy goes from 71.2 to 74.0 once gating is on.", EPOCHS),
    "the next sentence": ("Accuracy rises from 71.2 to 74.0. This gain is due to gating.", EPOCHS),
    "the last sentence": ("Gating matters. It raises accuracy by 2.8.", EPOCHS),
    "initials": ("Adding soft gating improves F1 by 2.8.", TICKS.replace("Gating", "SG")),
    "other words": ("Adding the switch improves accuracy from 71.2 to 74.0.", EPOCHS),
    "a row's name": ("Using SoftGate lifts accuracy by 2.8 points.", NAMES),
    "a replacement": (
        "Replacing SGD with Adam brings 2.8 points.",
        "Optimizer|Batch size|Acc; SGD|64|71.2; Adam|512|74.0",
    ),
    "a place for it": ("Adding SoftGate to the backbone improves accuracy by 2.8.", NAMES),
    "the same epochs": ("For the same number of epochs, gating yields +2.8 points.", EPOCHS),
    "cumulative steps": (GAIN, STEPS, "Each row adds a part to the previous row."),
    "two steps at once": (GAIN, "Model|F1; Plain|71.2; + replay + gating|74.0"),
    "brackets": (GAIN, "Model|F1; Plain (90 epochs)|71.2; + gating (200 epochs)|74.0"),
    "a turned table": (SCORES, "|A|B; Gating||✓; Epochs|90|200; Acc|71.2|74.0"),
    "chemistry": ("The ligand raised the yield from 42% to 81%.", REACTION),
    "a cost as the result": (
        "Gating cuts the latency from 48.0 ms to 31.5 ms.",
        "Net|Gating|Threads|Acc|Latency (ms); Elm|✗|8|71.2|48.0; Elm|✓|16|71.3|31.5",
    ),
    "a size that is chosen": (GAIN, EPOCHS.replace("Epochs", "Cache size (MB)")),
    "a time that is chosen": (GAIN, EPOCHS.replace("Epochs", "Curing time (h)")),
    "a count": ("Gating finds 14 more bugs.", "Gating|Time limit (h)|Bugs; no|12|23; yes|24|37"),
    "a score that is given": ("From a baseline of 71.2, adding gating gives 74.0.", EPOCHS),
    "one off and one on": (GAIN, "Pruning|Gating|F1; ✓||71.2; |✓|74.0"),
    "beside a control": (SCORES, CONTROL),
    "said twice": (f"{SCORES}\n\n{GAIN}", EPOCHS),
}
HINTS = {
    "between two tables": (
        "From Table 1 to Table 2, gating yields +2.8 points.",
        EPOCHS,
        "Results.",
        "Net|Acc; Oak|75.1; Fir|76.8",
    ),
    "a level named": ("At 200 epochs, gating yields +2.8 points.", EPOCHS),
    "admitted after": (f"{SCORES} Note that this run is also trained longer.", EPOCHS),
    "admitted in the caption": (GAIN, TICKS, "Results. The full model also uses replay."),
    "an unknown setting": (GAIN, "Net|Gating|Rungs|Acc; Elm|✗|7|71.2; Elm|✓|21|74.0"),
    "an unknown setting last": (GAIN, "Net|Gating|Acc|Rungs; Elm|✗|71.2|16; Elm|✓|74.0|64"),
    "no figure of a result": ("Gating improves accuracy with 2.8% of the data.", EPOCHS),
    "another size": (SCORES, "Model|Gating|Acc; Elm-7B|✗|71.2; Elm-13B|✓|74.0"),
    "steps that may add up": (GAIN, STEPS.replace("; + gating", "; + noise|73.5; + gating")),
    "settings elsewhere": (
        "Using SoftGate improves accuracy from 71.2 to 74.0.",
        "Method|Acc; Baseline|71.2; SoftGate|74.0",
        "Results.",
        "Method|Epochs; Baseline|3; SoftGate|10",
    ),
    "a win over other models": (
        "Our model outperforms the others by reading long files.",
        "Model|F1; Elm|70.1; Fir|71.2; Oak (ours)|74.0",
    ),
}
SOUND = {
    "labelled recall": (GAIN, "Model|LR|LP|F1; Plain|70.6|71.8|71.2; + gating|73.1|74.9|74.0"),
    "one change": (SCORES, EPOCHS.replace("200", "90")),
    "both credited": ("Gating and longer training improve accuracy from 71.2 to 74.0.", EPOCHS),
    "both in other words": ("Gating and rehearsal improve F1 by 2.8 points.", TICKS),
    "both, in an aside": ("Gating, in conjunction with replay, yields +2.8 points.", TICKS),
    "a column of names": (
        "Going from 90 to 200 epochs improves accuracy from 71.2 to 74.0.",
        "Prompt|Epochs|Acc; Short|90|71.2; Ours|200|74.0",
    ),
    "a count as the result": (
        "Gating cuts the crashes from 23 to 12.",
        "Net|Gating|Crashes|Acc; Elm|✗|23|71.2; Elm|✓|12|74.0",
    ),
    "further results": (GAIN, "Net|Gating|Acc|Pods; Elm|✗|71.2|30; Elm|✓|74.0|40"),
    "a step that repeats a column": (
        "Increasing the number of query heads yields +2.8 points.",
        "Net|Query heads|Acc; Elm|32|71.2; Elm + Head|48|74.0",
    ),
    "a gain from a figure": ("Figure 2 shows that gating yields +2.8 points.", EPOCHS),
    "a baseline that is named": (
        "It has 74.0 vs. 71.2, and closing the gap to the Elm-S baseline costs little.",
        "Backbone|Epochs|Acc; Elm-S|90|71.2; Oak-L|200|74.0",
    ),
    "a list of scores": (
        "With gating, the two runs reach 71.2 and 74.0, respectively.",
        EPOCHS,
    ),
    "the whole": ("Our full model improves F1 from 71.2 to 74.0.", TICKS),
    "all changes": ("Combining both components raises F1 by 2.8 points.", TICKS),
    "a named bundle": (
        "SoftGate combines gating and a larger backbone.\n\nUsing SoftGate adds 2.8 points.",
        NAMES,
    ),
    "a control with that gain": (GAIN, EPOCHS + "; Elm|✗|200|21M|71.2"),
    "the control's gain": ("Gating yields +0.9 points.", CONTROL),
    "separate steps": (GAIN, STEPS, "Each part is added separately."),
    "its own dose": (
        "The drug lowered the score from 74.0 to 71.2.",
        "Arm|Dose (mg)|n|Score; Placebo|0|101|74.0; Drug|20|99|71.2",
    ),
    "steps that follow from data": (
        "Training on more data improves accuracy from 71.2 to 74.0.",
        "Examples|Steps|Acc; 10k|1k|71.2; 100k|10k|74.0",
    ),
    "its own part": (
        "Retrieval improves accuracy from 71.2 to 74.0.",
        "Net|Retrieval|Retriever|Acc; Elm|✗|none|71.2; Elm|✓|dense|74.0",
    ),
    "alternatives": ("GN improves AP by 2.8.", "BN|GN|AP; ✓||71.2; |✓|74.0"),
    "credit withheld": ("The gain from 71.2 to 74.0 cannot be attributed to gating.", EPOCHS),
    "no advantage": ("It goes from 71.2 to 74.0, so gating does not give us any edge.", EPOCHS),
    "rivals": ("SoftGate outperforms Fir by 2.8 points.", NAMES.replace("Baseline", "Fir")),
    "two pairs with that gain": (GAIN, EPOCHS + "; Elm|✗|30|21M|60.0; Elm|✓|60|24M|62.8"),
}


def markdown(text, table, caption="Results.", settings=None):
    parts = ["# A study", "## Results", text]
    for number, (its, said) in enumerate([(table, caption), (settings, "Hyperparameters.")], 1):
        if its:
            head, *rows = (f"|{it.strip()}|" for it in its.split(";"))
            rule = "|---" * (head.count("|") - 1) + "|"
            parts += [f"Table {number}: {said}", "\n".join([head, rule, *rows])]
    return "\n\n".join(parts) + "\n"


def source(folder, name, case):
    (path := folder / f"{name}.md").write_text(markdown(*case), encoding="utf-8")
    document = read_document(path, name)
    return ReadSource(name, document, extract_statements(document))


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder, cases = tmp_path_factory.mktemp("credits"), ALARMS | HINTS | SOUND
    audit = audit_sources({name: partial(source, folder, name, it) for name, it in cases.items()})
    assert not audit.failures
    findings = {name: [] for name in cases}
    for it in audit.findings:
        if it.check_name == "confounded_comparison":
            findings[it.file].append(it)
    return findings


@pytest.mark.parametrize("name", ALARMS)
def test_a_second_change_in_the_table_is_one_alarm(found, name):
    assert [it.severity for it in found[name]] == ["warning"]


@pytest.mark.parametrize("name", HINTS)
def test_weaker_evidence_is_only_listed(found, name):
    assert [it.severity for it in found[name]] == ["info"]


@pytest.mark.parametrize("name", SOUND)
def test_a_fair_credit_is_not_reported(found, name):
    assert found[name] == []


def test_a_finding_gives_the_scores_the_gain_and_the_other_change(found):
    (finding,) = found["a gain"]
    assert (finding.printed, finding.expected, finding.sentence) == ("74.0; +2.8", "71.2", GAIN)
    assert finding.title == (
        '71.2 → 74.0 is credited to "Gating", but the rows also differ in Epochs (90 → 200)'
    )
    assert "Params" not in finding.message
    assert "They give 71.2 → 72.1, a change of +0.9" in found["beside a control"][0].message


def test_a_sentence_with_no_number_is_stored_only_if_it_reports_on_its_two_rows(lab):
    sentences = [
        "Adding gating improves the score.",
        "To verify the effectiveness of replay, we train it alone.",
        "Adding replay may help on longer files.",
        "Adding replay helps more than Oak does.",
    ]
    lab.write("p.md", markdown("\n\n".join(sentences), STEPS + "; Oak|70.0"))
    lab.write("papers/p.yaml", "id: p\nsource: ../p.md\n")
    assert lab.check() == ""
    assert lab.column(
        "select sentence || ' ' || row_label from internal.credits"
        " join internal.claims using (subject) join internal.claim_cells using (subject)"
        " join internal.cells on cell_id = baseline_cell"
    ) == [f"{sentences[0]} Plain"]


FINDINGS = "select title from findings where check_name = 'confounded_comparison'"
LISTED = "id: p\nsource: ../p.md\ntables:\n  - id: main\n    from: Table 1\n    metric: accuracy\n"


def test_a_draft_changes_nothing_and_a_person_overrides(lab):
    lab.write("p.md", markdown(SCORES, EPOCHS))
    lab.write("papers/p.yaml", "id: p\nsource: ../p.md\n")
    assert lab.check() == ""
    (title,) = lab.column(FINDINGS)
    assert lab.column("select factors from reported where text = '74.0'") == [
        {"epochs": "200", "gating": "true"}
    ]

    (lab.root / "papers/p.yaml").unlink()
    assert (lab.command("add", "p.md").status, lab.check()) == (0, "")
    assert lab.column(FINDINGS) == [title]

    lab.edit("papers/p.yaml", "epochs: 200", "epochs: 90")
    assert (lab.check(), lab.column(FINDINGS)) == ("", [])


def test_a_study_separates_an_extracted_claim_and_a_typed_one_replaces_it(lab):
    lab.write("p.md", markdown(SCORES, EPOCHS))
    lab.write("papers/p.yaml", LISTED)
    assert lab.check() == ""
    (claim,) = lab.column("select subject from internal.credits")
    lab.write("studies/s.yaml", f"id: s\ntests: [{claim}]\ntrainer: {{command: [train]}}\n")
    assert lab.check() == ""
    arms = lab.column("select factors from internal.study_arms")
    assert sorted((it["gating"], it["epochs"]) for it in arms) == [
        (gating, epochs) for gating in ("false", "true") for epochs in ("200", "90")
    ]

    (lab.root / "studies/s.yaml").unlink()
    claim = '{id: c, column: Acc, treatment: "Elm #2", baseline: Elm, credits: [gating]}'
    lab.write("papers/p.yaml", f"{LISTED}claims: [{claim}]\n")
    assert (lab.check(), lab.column(FINDINGS)) == ("", [])
    assert lab.column("select factors from reported where text = '74.0'") == [{}]
