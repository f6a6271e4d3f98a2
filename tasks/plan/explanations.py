"""The sentences that `remeasure plan` prints about each tested claim."""

from collections.abc import Iterator

from models.protocol.evaluation import EVALUATORS
from quality import wording
from quality.statistics.effects import detectable_in_deviations
from quality.statistics.samples import FEWEST_SEEDS, LOOKS
from quality.verdicts.measured_studies import ARMS_TIE, ONE_RUN
from tasks.plan.questions import ARM_PROGRESS
from warehouse.reader import Reader, Row

_CLAIMS = f"""
    with progress as ({ARM_PROGRESS}),
    -- A study may test several claims, and list arms that belong to none of their factorials.
    corners as (
        select distinct links.subject, corner.*
        from internal.study_claims as links
        join progress as baseline using (study_id)
        join progress as treatment using (study_id)
        join progress as corner using (study_id)
        where baseline.arm = baseline_arm and treatment.arm = treatment_arm
            and cardinality(corner.factors) = cardinality(baseline.factors)
            and list_has_all(
                map_entries(baseline.factors) || map_entries(treatment.factors),
                map_entries(corner.factors)
            )
    ),
    factorials as (
        select study_id, subject, list(arm order by position) filter (derived) as derived_arms,
            list(arm order by arm) filter (fails) as failing_arms
        from corners
        where subject in (
            select claim from internal.check_results
            where check_name = 'confounded_comparison' and outcome = 'flagged'
        )
        group by study_id, subject
    )
    select verdicts.*, studies.seeds as most_seeds, claims.metric, claims.kind,
        studies.trainer ->> 'name' as trainer,
        derived_arms, failing_arms,
        (select arg_min([before.row_label, after.row_label, after.location], after.position)
            from internal.ablations
            join internal.cells as before on before.cell_id = without_cell
            join internal.cells as after on after.cell_id = with_cell
            where ablations.subject = verdicts.subject) as ablation,
        (select min(finished) from progress join internal.study_claims as links using (study_id)
            where links.study_id = verdicts.study_id and links.subject = verdicts.subject
                and (arm in (treatment_arm, baseline_arm) or arm in trend_arms)) as finished,
        (select list(detail) from internal.notices
            where topic = 'plan' and notices.subject = verdicts.subject
                and notices.source_id = studies.source_id) as notices
    from internal.claim_verdicts as verdicts
    join internal.studies using (study_id)
    join internal.claims using (subject)
    left join factorials using (study_id, subject)
    where studies.source_id in (select source_id from internal.sources where kind = 'study')
    order by study_id, subject
"""


def explanations(reader: Reader) -> dict[tuple[str, str], list[str]]:
    """Sentences, by study and claim."""
    return {
        (row["study_id"], row["subject"]): list(_sentences(row)) for row in reader.rows(_CLAIMS)
    }


def repeated_studies(reader: Reader) -> dict[str, str]:
    """By study, which of its command's files have changed since its stored runs."""
    rows = reader.rows("from internal.study_files where why_repeated is not null order by study_id")
    return {row["study_id"]: row["why_repeated"] for row in rows}


def _sentences(claim: Row) -> Iterator[str]:
    if claim["verdict"] != "not_run":
        seeds = "" if claim["scale"] == "rescored" else f" at {wording.seeds(claim['seeds'])}"
        yield f"Its verdict is {claim['verdict']}{seeds}, at {claim['scale']} scale."
    finished = claim["finished"] or 0
    evaluates = claim["trainer"] in EVALUATORS
    if evaluates:
        if finished and claim["verdict"] == "not_run":
            yield (
                f"Its evaluation gave no {claim['metric']}. The view `measured` has its scores. "
                "For lm_eval, choose one of them with `score` under `config`."
            )
    elif claim["scale"] == "rescored":
        if finished and claim["verdict"] == "not_run":
            yield "It has no verdict, since `outputs` lacks one of its rows."
    elif claim["seeds"] < min(finished, FEWEST_SEEDS):
        yield (
            f"Each of its arms has finished {wording.seeds(finished)} or more, but only "
            f"{claim['seeds']} can be judged. {claim['reason']}"
        )
        if ONE_RUN not in claim["reason"]:
            yield f"Have the trainer report {claim['metric']}, or import it."
    if (claim["kind"], claim["scale"]) == ("value", "reduced"):
        yield "The study is reduced, so its runs are shown but are not_comparable to the number."
    if claim["ablation"]:
        without, with_it, location = claim["ablation"]
        yield (
            f'The paper\'s own rows "{without}" and "{with_it}" ({location}) already separate the '
            "factors, so no arm is added and nothing is trained for that."
        )
    elif claim["derived_arms"]:
        yield f"It is confounded, so the planner adds: {'; '.join(claim['derived_arms'])}."
        if failing := claim["failing_arms"]:
            yield f"Most runs of {'; '.join(failing)} fail, so the factors cannot be separated."
    yield from claim["notices"] or ()
    # More seeds would not mend the trainer, so there is no advice on how many to run.
    if ARMS_TIE in claim["reason"]:
        yield claim["reason"]
    elif not evaluates and claim["scale"] != "rescored" and ONE_RUN not in claim["reason"]:
        yield from _power(claim)


def _power(claim: Row) -> Iterator[str]:
    most, needed, effect = claim["most_seeds"], claim["seeds_needed"], claim["reported_effect"]
    if needed:
        yield f"An effect of the claimed size needs about {needed:,} seeds an arm."
        if needed > max(LOOKS) and claim["verdict"] in ("inconclusive", "not_run"):
            yield f"Verdicts use at most {max(LOOKS)}, so this study is unlikely to settle it."
    elif effect:
        allowed = ", ".join(
            f"{wording.show(abs(effect) / detectable_in_deviations(look))} for {look} seeds"
            for look in LOOKS
        )
        yield (
            "No run has shown the seeds' standard deviation yet. To detect the claimed "
            f"{wording.show(effect, sign=True)} {claim['metric']}, the deviation must be at most "
            f"{allowed}."
        )
    if most < FEWEST_SEEDS:
        yield f"The study allows {wording.seeds(most)}, and a verdict needs {FEWEST_SEEDS}."
    elif claim["verdict"] == "inconclusive":
        looks = [look for look in LOOKS if look > claim["seeds"]]
        if looks and looks[0] > most:
            yield f"Raise the study's `seeds` to {looks[0]}, where it is judged again."
