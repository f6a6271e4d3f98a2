"""What could not be checked, grouped by cause, for the terminal and the review pages."""

from warehouse.reader import Reader, Row

_CAUSES = """
    with skipped as (
        select *, list_position(['high', 'medium', 'low'], priority) as rank
        from coverage where cause is not null and ? in ('', check_name)
    )
    select cause, any_value(remedy) as remedy, count(*) as times,
        count(*) filter (skipped.outcome = 'not_checkable') as not_checkable,
        arg_min(priority, rank) as priority,
        if(bool_or(outcome = 'error'), 'error', min(outcome)) as outcome,
        list(distinct check_name order by check_name) as checks,
        min(struct_pack(subject, check_name, detail, location, table_entry), 3) as examples
    from skipped
    group by cause
    order by min(rank), bool_or(skipped.outcome = 'error') desc, count(skipped.remedy) = 0,
        times desc, cause
"""


def causes(reader: Reader, check: str = "") -> list[Row]:
    """A row for each cause, with its first three subjects as `examples`.

    The most useful come first: those that may hide a finding, then those whose remedy would let
    the most checks run, and last those about which there is nothing to do.
    """
    return reader.rows(_CAUSES, check)
