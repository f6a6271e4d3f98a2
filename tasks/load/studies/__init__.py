"""A study file as rows of the warehouse: its arms, and the runs that it asks for.

`arms` works out the arms. `rescoring` ties them to released outputs, and `evaluation` to released
checkpoints. `run_ids` identifies runs, and `command_runs` finds the stored runs of a command that
still count.
"""

from models.protocol import SettingError
from models.protocol.evaluation import EVALUATORS
from quality.causes import Cause
from tasks.load.cell_rows import dataset_columns
from tasks.load.file_rows import FileRows
from tasks.load.studies.arms import StudyArm, StudyDesign
from tasks.load.studies.command_runs import command_runs
from tasks.load.studies.evaluation import Evaluation, with_evaluation_defaults
from tasks.load.studies.rescoring import Rescoring
from tasks.load.studies.run_ids import experiment, run_id, with_folder_located
from tasks.project.corpora import released
from tasks.project.corpora.preparation import identify_corpus, with_scoring_for
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.project.studies import Study
from tasks.project.validation import typed_level, validate
from tasks.project.yaml_files import YamlFile
from tasks.resolve.names import level_key, name_key, resolve_split
from tasks.resolve.vocabulary import Spellings, Vocabulary
from warehouse.reader import Reader, Row
from warehouse.rows.protocols import InferredProtocolRow
from warehouse.rows.runs import (
    StudyArmRow,
    StudyCellRow,
    StudyClaimRow,
    StudyRow,
    StudyRunRow,
)

_STORED = {"scale", "trainer", "seeds", "min_seeds", "device", "priority", "max_hours"}
_NOT_SEPARABLE = Cause(
    "A study cannot separate the changes between a claim's two rows.",
    "Give both rows all of their `factors`, or list the arms that you want under the study's "
    "`arms`.",
)


def study_rows(
    file: YamlFile, project: Project, reader: Reader, vocabulary: Vocabulary
) -> FileRows:
    study = _with_folder_located(validate(Study, file), file, project)
    if evaluates := study.trainer.name in EVALUATORS:
        study = with_evaluation_defaults(study, file)
    names = Spellings(vocabulary.names)
    design = StudyDesign(study, file, reader, names, vocabulary.dataset)
    file_rows = FileRows(study.id)
    if study.rescores:
        rescoring = Rescoring(study, design, file, project)
        settings: Row = {"config": rescoring.config, "dataset": rescoring.dataset}
        corpora = rescoring.corpora
        experiments = {
            arm: released.rescoring(arm, corpus, rescoring.config)
            for arm, corpus in corpora.items()
        }
        cells = [link for link in design.rerun_cells() if rescoring.covers(link[1])]
    elif evaluates:
        evaluation = Evaluation(study, design, file, project)
        settings, experiments, corpora = evaluation.settings, evaluation.experiments, {}
        cells = [link for link in design.rerun_cells() if evaluation.covers(*link)]
    else:
        settings, experiments = _training(study, design, file, project, names)
        corpora, cells = {}, design.rerun_cells()

    first_named = {arm.name: arm for arm in reversed(design.arms)}
    study_id, secondary = study.id, study.secondary_metric
    file_rows.add(
        StudyRow(
            study_id=study_id,
            secondary=secondary and vocabulary.metric_name(secondary),
            **study.model_dump(include=_STORED),
            **settings,
            **dataset_columns(settings["dataset"], vocabulary),
        )
    )
    file_rows.extend(
        StudyArmRow(
            study_id=study_id,
            arm=arm.name,
            position=position,
            factors=dict(sorted(arm.factors.items())),
            derived=arm.derived,
            corpus=corpora.get(arm.name),
        )
        for position, arm in enumerate(design.arms)
        # An evaluation gives arms of one checkpoint the same name.
        if first_named[arm.name] is arm
    )
    if study.trainer.command:
        files, run_ids = command_runs(study, design, settings, experiments, file, project)
        file_rows.add(files)
    else:
        run_ids = {
            (name, seed): run_id(what_runs, seed)
            for name, what_runs in experiments.items()
            for seed in range(1, study.seeds + 1)
        }
    file_rows.extend(
        StudyRunRow(study_id=study_id, arm=name, seed=seed, run_id=each)
        for (name, seed), each in run_ids.items()
    )
    file_rows.extend(
        StudyClaimRow(
            study_id=study_id,
            subject=tested.subject,
            paper_fingerprint=tested.claim["fingerprint"],
            pair=tested.pair,
            treatment_arm=tested.treatment.name if tested.treatment else None,
            baseline_arm=tested.baseline.name if tested.baseline else None,
            trend_arms=[arm.name for arm in tested.trend_arms],
        )
        for tested in design.claims
    )
    file_rows.extend(
        StudyCellRow(study_id=study_id, arm=arm.name, cell_id=cell["cell_id"], claimed=claimed)
        for arm, cell, claimed in cells
    )
    file_rows.extend(
        _inferred_protocol(cell, vocabulary)
        for _, cell, claimed in cells
        if claimed and cell["table_id"] and cell["cell_id"] in study.tests
    )
    for subject, why in design.unseparated.items():
        file_rows.notice(
            "plan", subject, f"{study.id} cannot separate its changes, since {why}.", _NOT_SEPARABLE
        )
    return file_rows


def _inferred_protocol(cell: Row, vocabulary: Vocabulary) -> InferredProtocolRow:
    """A person has chosen to test this cell, so verdicts may use what was inferred of it."""
    dataset, split = cell["inferred_dataset"], cell["inferred_split"]
    return InferredProtocolRow(
        cell_id=cell["cell_id"],
        dataset_id=dataset and vocabulary.dataset(dataset).key,
        split_key=split and resolve_split(split).key,
    )


def _with_folder_located(study: Study, file: YamlFile, project: Project) -> Study:
    try:
        trainer = with_folder_located(study.trainer, project, file.name)
    except InputError as error:
        raise file.error(("trainer", "folder"), str(error)) from None
    return study.model_copy(update={"trainer": trainer})


def _training(
    study: Study, design: StudyDesign, file: YamlFile, project: Project, names: Spellings
) -> tuple[Row, dict[str, Row]]:
    """The settings that all arms share, and by arm all that decides its numbers."""
    _refuse_contradictions(study, design, file, names)
    config = study.config
    if study.trainer.name:
        _refuse_one_sided_factors(design, file)
        config = {
            name: _in_vocabulary_spelling(name, value, names) for name, value in config.items()
        }
    corpus = _corpus(study, file, project)
    if corpus and study.trainer.name == "translation":
        config = with_scoring_for(corpus, config, project)
    dataset = study.dataset or (corpus["name"] if corpus else _claimed_dataset(study, design))
    data = corpus["checksums"] if corpus else dataset

    experiments: dict[str, Row] = {}
    for arm in design.arms:
        try:
            experiments[arm.name] = experiment(study.trainer, arm.factors, config, data)
        except SettingError as error:
            if not arm.derived:
                raise _setting_problem(error, arm, study, file) from None
            design.unseparated[arm.origin] = f"with {arm.name}, {error}"
    design.drop_unseparated()
    shared = {"corpus": corpus, "config": config, "dataset": dataset}
    return shared, {arm.name: experiments[arm.name] for arm in design.arms}


def _refuse_contradictions(
    study: Study, design: StudyDesign, file: YamlFile, names: Spellings
) -> None:
    for name, value in study.config.items():
        for arm in design.arms:
            for factor, level in arm.factors.items():
                if name_key(factor) != name_key(name):
                    continue
                if level_key(names.level(factor, str(value))) != level_key(level):
                    origin = arm.origin if arm.path[0] == "tests" else "the study"
                    raise file.error(
                        ("config", name),
                        f"This contradicts {origin}, which fixes {factor} at {level} for "
                        f'"{arm.name}". Remove it from `config`.',
                    )


def _refuse_one_sided_factors(design: StudyDesign, file: YamlFile) -> None:
    """A built-in default must not stand in for what one arm of a claim leaves unknown."""
    for claim in design.claims:
        if not (claim.baseline and claim.treatment):
            continue
        for factor in sorted(claim.treatment.factors.keys() ^ claim.baseline.factors.keys()):
            silent = claim.baseline if factor in claim.treatment.factors else claim.treatment
            raise file.error(
                claim.path,
                f'Only one arm of {claim.subject} gives its {factor}. Give the row "{silent.name}" '
                "that factor in the paper file.",
            )


def _in_vocabulary_spelling(name: str, value: object, names: Spellings) -> object:
    return typed_level(names.level(name, value)) if isinstance(value, str) else value


def _corpus(study: Study, file: YamlFile, project: Project) -> Row | None:
    if not study.corpus:
        return None
    try:
        corpus = identify_corpus(study.corpus, project, file.name, as_text=bool(study.trainer.name))
    except InputError as error:
        raise file.error(("corpus",), str(error)) from None
    if study.trainer.name == "translation" and not corpus["source"]:
        message = "Translation needs two languages. Give the corpus a `source` and a `target`."
        raise file.error(("corpus",), message)
    return corpus


def _claimed_dataset(study: Study, design: StudyDesign) -> str | None:
    """A command that brings its own data and claims the paper's scale has the paper's data."""
    datasets = {cell["dataset"] for arm in design.arms for cell in arm.claimed_cells}
    return datasets.pop() if study.scale != "reduced" and len(datasets) == 1 else None


def _setting_problem(
    error: SettingError, arm: StudyArm, study: Study, file: YamlFile
) -> InputError:
    message = f"It {error.problem}" if error.problem.startswith("must") else error.problem
    message = message[0].upper() + message[1:] + ("" if message.endswith("?") else ".")
    if error.setting in arm.factors and error.setting not in study.config:
        level = arm.factors[error.setting]
        return file.error(arm.path, f"{arm.origin} sets {error.setting} to {level}. {message}")
    return file.error(("config", error.setting), message)
