"""Validates a study that evaluates released checkpoints, and gives each arm its settings."""

from collections.abc import Mapping
from dataclasses import fields
from itertools import combinations
from typing import Any

from models.protocol import SettingError
from models.protocol.evaluation import (
    CHECKSUMS,
    CLASSIFICATION,
    LM_EVAL,
    SETTINGS,
    TRANSLATION,
    evaluation_settings,
)
from tasks.load.studies.arms import StudyArm, StudyDesign
from tasks.load.studies.run_ids import experiment
from tasks.project import checkpoints
from tasks.project.checkpoints import ROWS
from tasks.project.corpora.catalogue import CATALOGUE
from tasks.project.corpora.evaluation_sets import TEST_SETS, identify_test_set
from tasks.project.corpora.preparation import identify_corpus
from tasks.project.layout import Project
from tasks.project.problems import FieldPath, InputError, suggest
from tasks.project.studies import Study
from tasks.project.validation import typed_level
from tasks.project.yaml_files import YamlFile
from tasks.resolve.names import name_key
from warehouse.reader import Row


def with_evaluation_defaults(study: Study, file: YamlFile) -> Study:
    """One evaluation is enough, and a subset is `reduced` whatever else the study says."""
    rows = study.config.get(ROWS) or {}
    if not (isinstance(rows, dict) and all(isinstance(it, dict) for it in rows.values())):
        message = "Give each row its settings, as in `Small: {model: openai-community/gpt2}`."
        raise file.error(("config", ROWS), message)
    if study.secondary_metric:
        raise file.error(("secondary",), "An evaluation has no seeds to compare. Remove it.")
    given = study.model_fields_set
    seeds = study.seeds if "seeds" in given else 1
    if (study.min_seeds or 0) > seeds:
        raise file.error(("min_seeds",), f"It is above `seeds`, which is {seeds}. Raise `seeds`.")
    is_subset = any(it.get("limit") for it in (study.config, *rows.values(), *study.arms.values()))
    is_reduced = is_subset or ("scale" in given and study.scale == "reduced")
    changes = {
        "scale": "reduced" if is_reduced else "rescored",
        "seeds": seeds,
        # Seeds only draw other shots, and a verdict on their mean needs all of them.
        "min_seeds": seeds,
        # Arms that the paper lacks have no released checkpoint.
        "separate": False,
        "arms": study.arms or ({} if study.tests else {name: {} for name in rows or ["model"]}),
    }
    return study.model_copy(update=changes)


def _claimed(arm: StudyArm) -> list[Row]:
    """The cells that the study tests, with what was inferred where no person has said it."""
    return [
        cell | {name: cell[name] or cell[f"inferred_{name}"] for name in ("dataset", "metric")}
        for cell in arm.claimed_cells
    ]


class Evaluation:
    """An evaluation's data, each arm's settings, and the cells that those may be compared with."""

    def __init__(self, study: Study, design: StudyDesign, file: YamlFile, project: Project) -> None:
        self._study, self._design, self._file, self._project = study, design, file, project
        self._trainer = study.trainer.name or ""
        for claim in design.claims:
            if not claim.treatment:
                raise file.error(claim.path, "An evaluation cannot test a trend. Test its cells.")
        corpus = self._corpus()
        self._dataset = self._dataset_of(corpus)
        self._rows = {self._arm_named(it): it for it in study.config.get(ROWS) or {}}
        self._by_arm = {arm.name: self._settings(arm, corpus) for arm in design.arms}
        self.settings: Row = {
            "corpus": corpus,
            "config": {ROWS: self._by_arm},
            "dataset": self._dataset,
        }
        """The columns of the study's row. `plan` gives each run its own arm's settings."""
        data = corpus["checksums"] if corpus else self._dataset
        self.experiments = {
            name: experiment(study.trainer, {}, settings, data)
            for name, settings in self._by_arm.items()
        }
        self._merge_equal_arms()

    def covers(self, arm: StudyArm, cell: Row, claimed: bool) -> bool:
        """Beyond the claimed cells, a row has other data and shots, which this did not measure."""
        shots = self._by_arm[arm.name].get("shots")
        if cell["shots"] not in (None, shots) and self._trainer == LM_EVAL:
            return False
        return claimed or bool(self._dataset and self._design.is_on(cell, self._dataset))

    def _corpus(self) -> Row | None:
        choice, file = self._study.corpus, self._file
        if not choice:
            if self._trainer == LM_EVAL:
                return None
            example = "{path: FILE}" if self._trainer == CLASSIFICATION else "multi30k-de-en"
            raise file.error(
                (), f"The {self._trainer} trainer needs a `corpus`, such as {example}."
            )
        translates = self._trainer == TRANSLATION
        try:
            if translates and choice.name and choice.name not in TEST_SETS:
                corpus = identify_corpus(choice, self._project, file.name, as_text=True)
            else:
                corpus = identify_test_set(choice, self._project, file.name)
        except InputError as error:
            raise file.error(("corpus",), str(error)) from None
        if translates and not corpus["source"]:
            message = "Translation needs two languages. Give the corpus a `source` and a `target`."
            raise file.error(("corpus",), message)
        if corpus["source"] and not translates:
            raise file.error(("corpus",), "Name one file of examples, with no `source`.")
        return corpus

    def _dataset_of(self, corpus: Row | None) -> str | None:
        """Data with a name of its own is not taken for the claimed cells' data."""
        study = self._study
        if study.dataset:
            return study.dataset
        if study.corpus and (name := study.corpus.name):
            return name if name in CATALOGUE else TEST_SETS[name].dataset
        cells = [cell for arm in self._design.arms for cell in _claimed(arm) if cell["dataset"]]
        if any(not self._design.is_on(cell, cells[0]["dataset"]) for cell in cells):
            listed = ", ".join(sorted({cell["dataset"] for cell in cells}))
            raise self._file.error(("tests",), f"Give the one `dataset` to evaluate, of {listed}.")
        return cells[0]["dataset"] if cells else (corpus or {}).get("name")

    def _arm_named(self, typed: str) -> str:
        names = [arm.name for arm in self._design.arms]
        alike = [typed] if typed in names else [n for n in names if name_key(n) == name_key(typed)]
        if len(alike) != 1:
            message = f"No tested claim has this row. {suggest(typed, names)}"
            raise self._file.error(("config", ROWS, typed), message)
        return alike[0]

    def _settings(self, arm: StudyArm, corpus: Row | None) -> dict[str, Any]:
        """The study's `config`, then the arm's own settings. A paper's factors set nothing."""
        layers: list[tuple[FieldPath, Mapping[str, Any]]] = [(("config",), self._study.config)]
        if arm.path[0] == "arms":
            at = arm.path[1]
            own = self._study.arms[f"#{at + 1}" if isinstance(at, int) else at]
            layers.append((arm.path, {k: typed_level(v) for k, v in own.items() if v}))
        if typed := self._rows.get(arm.name):
            layers.append((("config", ROWS, typed), self._study.config[ROWS][typed]))
        chosen = {k: v for _, it in layers for k, v in it.items() if v is not None and k != ROWS}
        if CHECKSUMS in chosen:
            raise self._file.error(("config",), f"remeasure works out `{CHECKSUMS}`. Remove it.")
        places = {name: (*path, name) for path, it in layers for name in it}
        try:
            evaluation_settings(self._trainer, chosen)
        except SettingError as error:
            message = f"It {error.problem}" if error.problem.startswith("must") else error.problem
            if error.setting not in chosen and len(self._design.arms) > 1:
                message += f' for "{arm.name}", which `{ROWS}` can give'
            message = message[0].upper() + message[1:] + "." * (not message.endswith("?"))
            raise self._file.error(places.get(error.setting, ("config",)), message) from None
        if corpus and (corpus.get("split") or not corpus.get("is_test_set")):
            splits = [corpus["split"]] if corpus.get("split") else ["test", "dev"]
            if chosen.setdefault("split", splits[0]) not in splits:
                message = f"This corpus can be evaluated on {' or '.join(splits)}."
                raise self._file.error(places["split"], message)
        chosen = self._from_cells(arm, chosen, places) | chosen
        return self._with_folders(chosen, places)

    def _from_cells(
        self, arm: StudyArm, chosen: Row, places: Mapping[str, FieldPath]
    ) -> dict[str, Any]:
        """The settings that the claimed cells give, where they agree."""
        cells = [
            cell
            for cell in _claimed(arm)
            if not (cell["dataset"] and self._dataset) or self._design.is_on(cell, self._dataset)
        ]
        shots = {cell["shots"] for cell in cells} - {None}
        if self._trainer == LM_EVAL and shots and len({*shots, chosen.get("shots")} - {None}) > 1:
            listed = " and ".join(map(str, sorted(shots)))
            message = f'The tested cells of "{arm.name}" have {listed} shots. Evaluate with those.'
            raise self._file.error(places.get("shots", arm.path), message)
        found = {"shots": shots}
        if chosen.get("score"):
            found["metric"] = {cell["metric"] for cell in cells} - {None}
        scorings = {cell["scoring_key"] for cell in cells}
        if scorings <= {"detokenized", "intl", "zh", "char"}:
            found["scoring"] = scorings
        known = {each.name for each in fields(SETTINGS[self._trainer])}
        return {name: it.pop() for name, it in found.items() if name in known and len(it) == 1}

    def _with_folders(self, chosen: Row, places: Mapping[str, FieldPath]) -> dict[str, Any]:
        checksums = {}
        for name in (it for it in ("model", "include_path") if it in chosen):
            try:
                place = checkpoints.locate_folder(
                    name, chosen[name], self._project, self._file.name
                )
                if place:
                    chosen[name] = self._project.relative(place)
                    checksums[name] = checkpoints.folder_checksum(place, self._project)
            except InputError as error:
                raise self._file.error(places[name], str(error)) from None
        if "model" in checksums and "revision" in chosen:
            raise self._file.error(places["revision"], "A folder has no revision. Remove it.")
        if chosen.get("trust_remote_code") and not ("model" in checksums or "revision" in chosen):
            message = "Give the `revision` whose code you trust, since the newest may change."
            raise self._file.error(places["trust_remote_code"], message)
        return chosen | ({CHECKSUMS: checksums} if checksums else {})

    def _merge_equal_arms(self) -> None:
        """Two figures for one checkpoint, as in a card's text and its table, share one run."""
        for one, other in combinations(self._design.arms, 2):
            if one.name == other.name or self.experiments[one.name] != self.experiments[other.name]:
                continue
            if self._are_different_systems(one, other):
                raise self._file.error(
                    ("config",),
                    f'"{one.name}" and "{other.name}" name the same model. Give each its own '
                    f"`model` under `{ROWS}`.",
                )
            del self.experiments[other.name], self._by_arm[other.name]
            other.name = one.name

    def _are_different_systems(self, one: StudyArm, other: StudyArm) -> bool:
        """Rows of one table, sides of one claim, or cells that name two systems."""
        tables = [
            {(it["paper_id"], it["table_id"]) for it in arm.claimed_cells if it["table_id"]}
            for arm in (one, other)
        ]
        systems = {it["system"] for it in (*one.claimed_cells, *other.claimed_cells)} - {None}
        compared = any(
            (it.treatment, it.baseline) in ((one, other), (other, one))
            for it in self._design.claims
        )
        return bool(tables[0] & tables[1]) or len(systems) > 1 or compared
