"""Verdicts and checks over what is loaded."""

from uuid import uuid4

from quality.checks import run_checks
from tasks.ingest.sources import digest
from tasks.rules import rules_digest
from warehouse.reader import Reader
from warehouse.writer import Writer

_AUDITED = "audited"


def audit(writer: Writer) -> bool:
    """Gives False, having done nothing, where neither the inputs nor the rules have changed."""
    inputs = writer.rows(
        "select source_id, fingerprint from internal.sources where kind <> 'document' order by 1"
    )
    fingerprint = digest(rules_digest(), inputs)
    if writer.state(_AUDITED) == fingerprint:
        return False
    from quality.statistics.tables import write_statistics

    # Unique, so that an audit that ends in an error still counts as a change.
    writer.set_state(_AUDITED, f"begun {uuid4()}")
    write_statistics(writer)
    run_checks(writer)
    if not check_errors(writer):
        writer.set_state(_AUDITED, fingerprint)
    return True


def check_errors(reader: Reader) -> list[str]:
    return reader.values(
        "select format('The check {} could not run, so it opened and closed nothing: {}',"
        " check_name, error) from internal.check_runs where error is not null"
    )
