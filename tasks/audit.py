"""Verdicts and checks over what is loaded."""

from uuid import uuid4

from quality.checks import outdated_suites, rerun_checks, run_checks
from quality.verdicts.untested import update_untested
from tasks.project.fingerprints import digest, rules_digest
from warehouse.reader import Reader
from warehouse.writer import Writer

_AUDITED = "audited"
_JUDGED = "judged"
_CAUGHT_UP = "suites caught up"
# Of these, verdicts read only the claims that studies test. So most edits do not repeat them.
_ONLY_FOR_CHECKS = ("document", "check", "suite", "settings")
_TESTED_CLAIMS_OF_NOTES = """
    select subject, fingerprint
    from internal.note_claims
    join internal.claims using (subject, source_id)
    join internal.sources using (source_id)
    where subject in (select subject from internal.study_claims)
    order by all
"""


def audit(writer: Writer) -> bool:
    """Gives False, having done nothing, where neither the inputs nor the rules have changed."""
    by_kind = writer.rows(
        "select kind, md5(list([source_id, fingerprint, state] order by source_id)::varchar)"
        " from internal.sources where kind <> 'night' group by kind order by kind"
    )
    everything = digest(rules_digest(), by_kind)
    if writer.state(_AUDITED) == everything:
        return _catch_up_suites(writer)

    # Unique, so that an audit that ends in an error still counts as a change.
    writer.set_state(_AUDITED, f"begun {uuid4()}")
    judged = digest(
        rules_digest(),
        [it for it in by_kind if it["kind"] not in _ONLY_FOR_CHECKS],
        writer.rows(_TESTED_CLAIMS_OF_NOTES),
    )
    if writer.state(_JUDGED) != judged:
        from quality.verdicts.writing import write_verdicts

        writer.set_state(_JUDGED, "begun")
        write_verdicts(writer)
        writer.set_state(_JUDGED, judged)
    else:
        update_untested(writer)
    run_checks(writer)
    if not check_errors(writer):
        writer.set_state(_AUDITED, everything)
    return True


def _catch_up_suites(writer: Writer) -> bool:
    """Run the suites that read tickets or nights, if those have changed since the last audit."""
    if not (names := outdated_suites(writer)):
        return False
    audited = writer.state(_AUDITED) or ""
    writer.set_state(_AUDITED, f"begun {uuid4()}")
    rerun_checks(writer, names)
    # Any new state makes the next snapshot due.
    writer.set_state(_CAUGHT_UP, str(uuid4()))
    if not check_errors(writer):
        writer.set_state(_AUDITED, audited)
    return True


def check_errors(reader: Reader) -> list[str]:
    return reader.values(
        "select format('The check {} could not run, so it opened and closed nothing: {}',"
        " check_name, error) from internal.check_runs where error is not null"
    )


def problems(reader: Reader) -> list[str]:
    """Why each skipped file was skipped. The files of an unreachable folder share one reason."""
    return reader.values(
        "select problem from internal.sources where state <> 'loaded'"
        " group by problem order by min(source_id)"
    )
