"""How far each study has come, what it has yet to answer, and how many seeds that takes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

from quality.statistics.factorials import find_factorials
from quality.statistics.samples import FEWEST_SEEDS, LOOKS
from warehouse.reader import Reader, Row

ARM_PROGRESS = """
    select study_id, arm, any_value(position) as position, any_value(arms.factors) as factors,
        any_value(derived) as derived, count(runs.run_id) as finished,
        2 * count(*) filter (status <> 'completed') > count(runs.run_id) as fails
    from internal.study_arms as arms
    join internal.study_runs using (study_id, arm)
    left join internal.runs using (run_id)
    group by study_id, arm
"""
_UNFINISHED = """
    from internal.studies
    where study_id in (
        select study_id from internal.study_runs anti join internal.runs using (run_id)
    )
    order by study_id
"""
_ARMS = f"{ARM_PROGRESS} order by position"
# A finding counts before its ticket is opened, so that `plan` shows what the night will do.
_LINKS = """
    select study_id, subject, treatment_arm, baseline_arm, trend_arms, verdict, seeds_needed,
        subject in (
            select claim from internal.findings left join internal.tickets using (finding_key)
            where claim is not null and severity <> 'info' and not acknowledged
                and status is distinct from 'dismissed'
        ) as ticketed,
        [study_id, subject] in (
            select [unnest(open_in), subject] from internal.cell_verdicts
            join internal.claim_cells on cell_id in (treatment_cell, baseline_cell)
        ) as numbers_open,
        (
            select bool_or(effects.verdict = 'inconclusive') from internal.factor_effects as effects
            where effects.study_id = study_claims.study_id and effects.metric = claims.metric
                and list_contains(subjects, claims.subject) and change is not null
        ) as factors_open
    from internal.study_claims
    join internal.claims using (subject)
    join internal.claim_verdicts using (study_id, subject)
    order by study_claims.rowid
"""


class Urgency(IntEnum):
    """Why a question's runs are wanted. Lower values run first."""

    OPEN_TICKET = 0
    NO_VERDICT = 1
    INCONCLUSIVE = 2
    ASKED_FOR = 3


@dataclass(frozen=True, kw_only=True)
class Question:
    """A request for more seeds of some arms of a study, with its reason."""

    study_id: str
    arms: Mapping[str, int]
    """For each arm, how many seeds have finished."""
    seeds: int
    """How many each of the arms should have by the end of this round."""
    urgency: Urgency
    reason: str
    subject: str | None = None
    seeds_needed: int | None = None


def questions(reader: Reader) -> Iterator[Question]:
    arms, links = reader.grouped("study_id", _ARMS), reader.grouped("study_id", _LINKS)
    for study in reader.rows(_UNFINISHED):
        study_id = study["study_id"]
        yield from _Study(study, arms.get(study_id, []), links.get(study_id, [])).questions()


class _Study:
    """Derives one study's questions from its claims, its factorials and its seed settings."""

    def __init__(self, study: Row, arms: list[Row], links: list[Row]) -> None:
        self._id: str = study["study_id"]
        self._most: int = study["seeds"]
        self._fewest: int | None = study["min_seeds"]
        self._links = links
        self._factors: Mapping[str, dict[str, str]] = {it["arm"]: it["factors"] for it in arms}
        self._finished: Mapping[str, int] = {it["arm"]: it["finished"] for it in arms}
        self._failing = {it["arm"] for it in arms if it["fails"]}

    def questions(self) -> Iterator[Question]:
        every_arm = list(self._finished)
        if not self._links:
            yield self._asked_for(every_arm, self._most, "The study asks for it.")
            return
        asked = [*self._of_claims(), *self._of_factorials()]
        yield from asked
        other_arms = [arm for arm in every_arm if all(arm not in it.arms for it in asked)]
        most_seeds = max((it.seeds for it in asked), default=0)
        yield self._asked_for(other_arms, most_seeds, "The study lists this arm under `arms`.")
        if self._fewest:
            yield self._asked_for(every_arm, self._fewest, "The study's `min_seeds` asks for it.")

    def _asked_for(self, arms: list[str], seeds: int, reason: str) -> Question:
        return Question(
            study_id=self._id,
            arms={arm: self._finished[arm] for arm in arms},
            seeds=seeds,
            urgency=Urgency.ASKED_FOR,
            reason=reason,
        )

    def _of_claims(self) -> Iterator[Question]:
        for link in self._links:
            named = [arm for arm in (link["treatment_arm"], link["baseline_arm"]) if arm]
            arms = [arm for arm in named or link["trend_arms"] or () if arm in self._finished]
            if arms:
                is_open = link["verdict"] == "inconclusive"
                topic = link["subject"]
                if link["numbers_open"] and not is_open:
                    topic = f"a reported number of {topic}"
                yield self._next_look(link, arms, topic, is_open or link["numbers_open"])

    def _of_factorials(self) -> Iterator[Question]:
        pairs = [
            (link, (link["baseline_arm"], link["treatment_arm"]))
            for link in self._links
            if {link["baseline_arm"], link["treatment_arm"]} <= self._finished.keys()
        ]
        for factorial in find_factorials(self._factors, [it for _, it in pairs]) if pairs else ():
            for link, arms in pairs:
                if len(factorial.changes) > 1 and set(arms) <= factorial.signs.keys():
                    topic = (
                        f"the separation of {' from '.join(factorial.changes)} in {link['subject']}"
                    )
                    corners, is_open = list(factorial.signs), link["factors_open"]
                    if is_open is None:
                        # With one failed seed of three there are no effects until the next look.
                        is_open = link["verdict"] != "not_run" and self._failing.isdisjoint(corners)
                    yield self._next_look(link, corners, topic, is_open)

    def _next_look(self, link: Row, arms: list[str], topic: str, is_open: bool) -> Question:
        """Ask for seeds up to the next look, the next seed count at which a verdict is judged."""
        finished = {arm: self._finished[arm] for arm in arms}
        finished_seeds = min(finished.values())
        seeds = min(FEWEST_SEEDS, self._most)
        urgency, reason = Urgency.NO_VERDICT, f"{topic} has no verdict yet."
        if finished_seeds >= seeds:
            looks = [look for look in LOOKS if finished_seeds < look <= self._most]
            seeds = looks[0] if is_open and looks else finished_seeds
            urgency, reason = (
                Urgency.INCONCLUSIVE,
                f"{topic} is inconclusive, so it gets {seeds} seeds.",
            )
        if link["ticketed"]:
            urgency, reason = Urgency.OPEN_TICKET, f"Open ticket: {reason}"
        elif topic != link["subject"]:
            reason = reason[0].upper() + reason[1:]
        return Question(
            study_id=self._id,
            arms=finished,
            seeds=seeds,
            urgency=urgency,
            reason=reason,
            subject=link["subject"],
            seeds_needed=link["seeds_needed"],
        )


# From past runs of the arm, else of its study, else of the study's earlier settings.
_SECONDS = """
    with timed as (
        from internal.runs where seconds > 0 and status = 'completed' and imported_at is null
    ),
    current as (
        select study_id, wanted.arm, seconds
        from internal.study_runs as wanted join timed using (run_id)
    ),
    by_arm as (select study_id, arm, median(seconds) as seconds from current group by all),
    by_study as (select study_id, median(seconds) as seconds from current group by all),
    earlier as (
        select ran_for as study_id, arg_max(seconds, finished_at) as seconds from timed group by all
    )
    select study_id, arm, coalesce(by_arm.seconds, by_study.seconds, earlier.seconds) as seconds
    from internal.study_arms
    left join by_arm using (study_id, arm)
    left join by_study using (study_id)
    left join earlier using (study_id)
"""


def expected_seconds(reader: Reader) -> dict[tuple[str, str], float | None]:
    """By study and arm. None where no similar run has completed."""
    return {(row["study_id"], row["arm"]): row["seconds"] for row in reader.rows(_SECONDS)}
