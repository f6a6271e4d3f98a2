"""What the planner has to say of each tested claim, beyond the runs that it queues."""

from collections.abc import Iterator

from quality.statistics import wording
from quality.statistics.effects import detectable_in_deviations
from quality.statistics.samples import FEWEST_SEEDS, LOOKS
from warehouse.reader import Reader, Row

_CLAIMS = """
    select verdicts.*, studies.seeds as most_seeds, claims.metric, claims.kind,
        (select list(arm order by position) from internal.study_arms as arms
            where arms.study_id = verdicts.study_id and derived and exists (
                from internal.check_results as results
                where results.claim = verdicts.subject and outcome = 'flagged'
                    and check_name = 'confounded_comparison'
            )) as derived_arms,
        (select arg_min([before.row_label, after.row_label, after.location], after.position)
            from internal.ablations
            join internal.cells as before on before.cell_id = without_cell
            join internal.cells as after on after.cell_id = with_cell
            where ablations.subject = verdicts.subject) as ablation,
        (select min(finished) from (
            select count(runs.run_id) as finished
            from internal.study_runs as wanted left join internal.runs using (run_id)
            where wanted.study_id = verdicts.study_id and exists (
                from internal.study_claims as links
                where links.study_id = wanted.study_id and links.subject = verdicts.subject
                    and (wanted.arm in (treatment_arm, baseline_arm) or wanted.arm in trend_arms)
            )
            group by wanted.arm
        )) as finished,
        (select list(arm order by arm) from (
            select wanted.arm from internal.study_runs as wanted join internal.runs using (run_id)
            where wanted.study_id = verdicts.study_id
            group by wanted.arm having avg((status <> 'completed')::integer) > 0.5
        )) as failing_arms,
        (select list(detail) from internal.notices
            where topic = 'plan' and notices.subject = verdicts.subject
                and notices.source_id = studies.source_id) as notices
    from internal.claim_verdicts as verdicts
    join internal.studies using (study_id)
    join internal.claims using (subject)
    where studies.source_id in (select source_id from internal.sources where kind = 'study')
    order by study_id, subject
"""


def remarks(reader: Reader) -> dict[tuple[str, str], list[str]]:
    """Sentences, by study and claim."""
    return {(row["study_id"], row["subject"]): list(_said(row)) for row in reader.rows(_CLAIMS)}


def _said(claim: Row) -> Iterator[str]:
    if claim["verdict"] != "not_run":
        seeds = "" if claim["scale"] == "rescored" else f" at {wording.seeds(claim['seeds'])}"
        yield f"It is {claim['verdict']}{seeds}, at {claim['scale']} scale."
    finished = claim["finished"] or 0
    if claim["scale"] == "rescored":
        if finished and claim["verdict"] == "not_run":
            yield "It has no verdict, since `outputs` lacks one of its rows."
    elif claim["seeds"] < min(finished, FEWEST_SEEDS):
        yield (
            f"Each of its arms has finished {wording.seeds(finished)} or more, but only "
            f"{claim['seeds']} can be judged. {claim['reason']} Have the trainer report "
            f"{claim['metric']}, or import it."
        )
    if (claim["kind"], claim["scale"]) == ("value", "reduced"):
        yield "At reduced scale its runs are shown beside the number, and are not_comparable to it."
    if claim["ablation"]:
        without, with_it, location = claim["ablation"]
        yield (
            f'The paper\'s own rows "{without}" and "{with_it}" ({location}) already separate the '
            "factors, so no arm is added and nothing is trained for that."
        )
    elif claim["derived_arms"]:
        yield f"It is confounded, so the planner adds: {'; '.join(claim['derived_arms'])}."
        if failing := claim["failing_arms"]:
            yield f"Most runs of {'; '.join(failing)} fail, so its factorial has no effects."
    yield from claim["notices"] or ()
    if claim["scale"] != "rescored":
        yield from _power(claim)


def _power(claim: Row) -> Iterator[str]:
    most, needed, effect = claim["most_seeds"], claim["seeds_needed"], claim["reported_effect"]
    if needed:
        yield f"An effect of the claimed size needs about {needed:,} seeds an arm."
        if needed > max(LOOKS) and claim["verdict"] in ("inconclusive", "not_run"):
            yield f"Verdicts stop at {max(LOOKS)}, so this study is unlikely to settle it."
    elif effect:
        allowed = ", ".join(
            f"{look} seeds up to {wording.show(abs(effect) / detectable_in_deviations(look))}"
            for look in LOOKS
        )
        yield (
            f"The seeds that the claimed {wording.show(effect, sign=True)} {claim['metric']} needs "
            f"depend on their standard deviation, which no run has shown yet: {allowed}."
        )
    if most < FEWEST_SEEDS:
        yield f"The study allows {wording.seeds(most)}, and a verdict needs {FEWEST_SEEDS}."
    elif claim["verdict"] == "inconclusive":
        looks = [look for look in LOOKS if look > claim["seeds"]]
        if looks and looks[0] > most:
            yield f"Raise the study's `seeds` to {looks[0]} for the next look."
