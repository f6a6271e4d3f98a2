"""Drafts the study that reruns a cell or tests a claim, from what the warehouse knows of it."""

import json
import re
from dataclasses import dataclass, field, fields
from pathlib import Path

from models.protocol import Settings
from models.protocol.evaluation import CLASSIFICATION, EVALUATORS, LM_EVAL, TRANSLATION
from tasks.add.hub_names import LANGUAGE_MODELS, TRANSLATORS, harness_task, hub_name
from tasks.add.yaml_text import comment, scalar
from tasks.load.vocabulary import read_vocabulary
from tasks.project.corpora.evaluation_sets import TEST_SETS
from tasks.project.layout import Project
from tasks.project.problems import InputError, suggest
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import Reader, Row

COMMAND = "command"
KINDS = (*EVALUATORS, "translation", COMMAND)

_KNOWN = """
    row_label, column_label, text, shots, factors, system, derived, paper_id,
    coalesce(dataset, inferred_dataset) as dataset, coalesce(metric, inferred_metric) as metric
"""
_CELL = f"select {_KNOWN} from internal.cells where cell_id = ? and paper_id is not null"
_CLAIMED = f"""
    select {_KNOWN} from internal.claim_cells
    join internal.cells on cell_id in (treatment_cell, baseline_cell)
    where subject = ? order by pair, position
"""
_SUBJECTS = """
    select subject from internal.claims union all select cell_id from results order by all
"""
_HUB_NAME = re.compile(r"[\w-]+/[\w.-]+", re.ASCII)
_LONGEST_ID = 60


@dataclass
class StudyDraft:
    """A study file's text, and what a person must do before it can run."""

    id: str
    lines: list[str] = field(default_factory=list)
    to_fill: list[str] = field(default_factory=list)
    """The keys that were left empty."""
    remarks: list[str] = field(default_factory=list)

    def put(self, key: str, value: object, advice: str = "", depth: int = 0) -> None:
        """An empty value is left for a person, with `advice` as its comment."""
        start = f"{'  ' * depth}{scalar(key)}:"
        if value is None:
            self.to_fill.append(key)
            self.lines.append(f"{start}  {comment(advice)}")
        else:
            self.lines.append(f"{start} {scalar(str(value))}")

    def comment(self, text: str, depth: int = 0) -> None:
        self.lines.append(f"{'  ' * depth}{comment(text)}")


def write_study(
    project: Project, reader: Reader, subject: str, kind: str | None, model: str | None
) -> tuple[Path, StudyDraft]:
    """Write the draft under studies/, never over a file. `kind` is one of KINDS."""
    if kind and kind not in KINDS:
        raise InputError(f'--trainer cannot be "{kind}". {suggest(kind, KINDS)}')
    name = re.sub(r"[\W_]+", "-", subject.lower())[:_LONGEST_ID].strip("-") or "study"
    tested = reader.values(
        "select study_id from internal.study_claims where subject = $1 union"
        " select study_id from internal.study_cells where cell_id = $1 and claimed order by 1",
        subject,
    )
    taken, folder = set(reader.values("select study_id from internal.studies")), project.root
    study_id, number = name, 1
    while study_id in taken or (folder / "studies" / f"{study_id}.yaml").exists():
        number += 1
        study_id = f"{name}-{number}"
    draft = draft_study(reader, read_vocabulary(project)[0], subject, study_id, kind, model)
    if tested:
        draft.remarks.append(f"It is already tested by {', '.join(tested)}.")
    path = folder / "studies" / f"{study_id}.yaml"
    path.parent.mkdir(exist_ok=True)
    with path.open("x", encoding="utf-8") as stream:
        stream.writelines(f"{line}\n" for line in draft.lines)
    return path, draft


def draft_study(
    reader: Reader,
    vocabulary: Vocabulary,
    subject: str,
    study_id: str,
    kind: str | None,
    model: str | None,
) -> StudyDraft:
    draft, cells = StudyDraft(study_id), _cells_of(reader, subject)
    dataset = cells[0]["dataset"]
    if others := sorted({it["dataset"] for it in cells} - {dataset, None}):
        draft.remarks.append(f"It runs {dataset}. Copy it for {', '.join(others)}.")
    cells = [it for it in cells if it["dataset"] == dataset]
    kind = kind or _likely_trainer(cells, vocabulary, evaluates=bool(model))
    if model and kind not in EVALUATORS:
        raise InputError(f"--model works only with these trainers: {', '.join(EVALUATORS)}.")

    for cell in cells:
        place = ", ".join(filter(None, (cell["row_label"], cell["column_label"])))
        draft.comment(f"{cell['paper_id']} prints {cell['text']} {cell['metric']} for {place}.")
    draft.put("id", study_id)
    draft.lines.append(f"tests: [{scalar(subject)}]")
    if kind in EVALUATORS:
        _evaluation(draft, kind, cells, vocabulary, model)
    elif kind == COMMAND:
        _command(draft, cells)
    else:
        draft.comment("A small model on other data can show only an effect's direction.")
        draft.lines += ["trainer: translation", "corpus: wycliffe-kjv"]
        draft.lines += ["scale: reduced", "seeds: 5"]
    return draft


def _cells_of(reader: Reader, subject: str) -> list[Row]:
    kinds = reader.values("select kind from internal.claims where subject = ?", subject)
    if kinds and kinds[0] in ("tally", "trend"):
        raise InputError(f"{subject} is a {kinds[0]}. Draft the study of one of its cells instead.")
    cells = reader.rows(_CLAIMED if kinds else _CELL, subject)
    if not cells:
        raise InputError(
            f'There is no claim or cell "{subject}". {suggest(subject, reader.values(_SUBJECTS))} '
            "A claim is PAPER_ID/CLAIM_ID of the view `claims`, and a cell is a `cell_id` of "
            "the view `results`."
        )
    if not kinds and cells[0]["derived"]:
        raise InputError(f"{subject} is worked out from other cells. Draft a study of those.")
    if not all(cell["metric"] for cell in cells):
        raise InputError(f"{subject} has no metric. Give its table or column a `metric`.")
    return cells


def _likely_trainer(cells: list[Row], vocabulary: Vocabulary, evaluates: bool) -> str:
    """`evaluates`: the user has named a checkpoint."""
    first = cells[0]
    named = [_own_hub_name(it) or hub_name(it["system"], TRANSLATORS, vocabulary) for it in cells]
    if first["metric"] in ("bleu", "chrf") and first["shots"] is None:
        if evaluates or any(named):
            return TRANSLATION
        settings = {each.name for each in fields(Settings)}
        can_train = all(it["factors"] and it["factors"].keys() <= settings for it in cells)
        return "translation" if can_train and len(cells) > 1 else COMMAND
    prompted = first["shots"] is not None or hub_name(first["system"], LANGUAGE_MODELS, vocabulary)
    test_set = _test_set(first["dataset"], vocabulary)
    if prompted or (harness_task(first["dataset"], vocabulary)[0] and test_set != "sst2"):
        return LM_EVAL
    return CLASSIFICATION if test_set or evaluates or any(named) else COMMAND


def _own_hub_name(cell: Row) -> str | None:
    """Leaderboards name a system by its repository."""
    return cell["system"] if _HUB_NAME.fullmatch(cell["system"] or "") else None


def _test_set(dataset: str | None, vocabulary: Vocabulary) -> str | None:
    key = dataset and vocabulary.dataset(dataset).key
    sets = TEST_SETS.items()
    return next((name for name, it in sets if vocabulary.dataset(it.dataset).key == key), None)


def _evaluation(
    draft: StudyDraft, kind: str, cells: list[Row], vocabulary: Vocabulary, model: str | None
) -> None:
    dataset = cells[0]["dataset"]
    rows = {cell["row_label"]: cell for cell in cells}
    if model and len(rows) > 1:
        raise InputError("It compares several systems. Leave out --model, and fill in each row's.")
    draft.put("trainer", kind)
    if dataset:
        draft.put("dataset", dataset)
    if kind == TRANSLATION:
        draft.put("corpus", None, "Its test set, as in {path: FOLDER, source: en, target: de}")
    elif kind == CLASSIFICATION:
        advice = "Its labelled examples, as in {path: dev.tsv}"
        draft.put("corpus", _test_set(dataset, vocabulary), advice)
    draft.lines.append("config:")
    if kind == LM_EVAL:
        task, score = harness_task(dataset, vocabulary)
        draft.put("task", task, f"lm-eval's name for {dataset or 'the data'}", 1)
        if score:
            draft.put("score", score, depth=1)
        else:
            draft.comment("score: acc_norm  # if the paper normalizes by length", 1)
    draft.comment("limit: 100  # for a quick look, which gives no verdict", 1)
    if len(rows) > 1:
        draft.lines.append("  rows:")
    for label, cell in rows.items():
        depth = 3 if len(rows) > 1 else 1
        if len(rows) > 1:
            draft.lines.append(f"    {scalar(label)}:")
        # A classifier was fine-tuned, so the repository of its base model would be the wrong one.
        names = {LM_EVAL: LANGUAGE_MODELS, TRANSLATION: TRANSLATORS}.get(kind, {})
        known = model or _own_hub_name(cell) or hub_name(cell["system"], names, vocabulary)
        draft.put(
            "model", known, f"The hub's name or a folder for {cell['system'] or label}", depth
        )
        if kind == LM_EVAL and cell["shots"] is not None:
            draft.put("shots", cell["shots"], depth=depth)
        elif kind == LM_EVAL:
            draft.put(
                "shots",
                None,
                "The paper's number of shots. If empty, the task's default is used.",
                depth,
            )
    draft.remarks.append("Check that the checkpoint and the protocol are the paper's.")


def _command(draft: StudyDraft, cells: list[Row]) -> None:
    factors = sorted({name for cell in cells for name in cell["factors"]})
    words = ["python", "train.py", "--seed", "{seed}"]
    words += [word for name in factors for word in (f"--{name}", f"{{{name}}}")]
    draft.comment("Make it `full` once the data, the model and the scoring are the paper's.")
    draft.put("scale", "reduced")
    if cells[0]["dataset"]:
        draft.put("dataset", cells[0]["dataset"])
    draft.lines.append("trainer:")
    draft.put("command", None, f"As in [{', '.join(map(json.dumps, words))}]", 1)
    draft.lines += ["  metrics:", f"    - name: {scalar(cells[0]['metric'])}"]
    draft.put("output", None, "A pattern for the printed score, as in 'score: ([0-9.]+)'", 3)
