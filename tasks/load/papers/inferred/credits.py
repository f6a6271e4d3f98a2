"""Stores the sentences that credit a change as claims, with all that differs between their rows."""

from collections.abc import Iterator
from dataclasses import replace

from tasks.load.papers.inferred.factors import factor_tables, store_factors
from tasks.load.papers.loaded_paper import LoadedPaper
from tasks.load.papers.tied_claims import TiedClaim
from tasks.resolve.credits import CreditResolver
from tasks.resolve.credits.admissions import Admissions
from tasks.resolve.credits.changes import METHOD, own_name
from tasks.resolve.credits.tables import FactorTable
from tasks.resolve.credits.ties import Tie, is_worth_storing
from tasks.resolve.names import name_key
from tasks.resolve.row_factors import Level
from warehouse.rows.base import FileRow
from warehouse.rows.credits import CreditChangeRow, CreditRow
from warehouse.rows.papers import AblationRow


def add_credits(paper: LoadedPaper) -> None:
    sentences = paper.statements.sentences
    tables = factor_tables(paper.tables, sentences, paper.vocabulary)
    resolver = CreditResolver(tables, sentences, paper.mentions)
    found = {it.sentence: ties for it in paper.statements.credits if (ties := resolver.ties(it))}
    admissions = Admissions(sentences, resolver.abbreviations, found)
    stored: set[str] = set()
    credited_by_name: dict[FactorTable, None] = {}
    for at, ties in found.items():
        allowed = (
            _with_typed_credits(paper, sentences[at].text, admissions.applied(it, at))
            for it in ties
            if paper.sentence_entries.allows(sentences[at].text, it.table.loaded.name)
        )
        for tie in filter(is_worth_storing, allowed):
            claim = credit_claim(tie)
            if claim and (subject := paper.add_claim(sentences[at], claim).subject) not in stored:
                stored.add(subject)
                paper.file_rows.extend(credit_rows(subject, tie))
            if METHOD in tie.credited and not tie.table.has_ticks:
                credited_by_name[tie.table] = None
    # A study needs a factor that tells the two arms apart.
    for system in (it for table in credited_by_name for it in table.systems):
        if name := own_name(system):
            system.levels.setdefault(METHOD, Level(name, "system", "label"))
    store_factors(paper, list(tables.values()))


def _with_typed_credits(paper: LoadedPaper, sentence: str, tie: Tie) -> Tie:
    typed = {name_key(name) for it in paper.sentence_entries.of(sentence) for name in it.credits}
    if not typed:
        return tie
    statuses = dict(tie.account.statuses)
    for change in tie.account.having("uncredited") + tie.account.having("admitted"):
        if not typed.isdisjoint(map(name_key, ("all", change.factor, change.words))):
            statuses[change] = "shared"
    return replace(tie, account=replace(tie.account, statuses=statuses))


def credit_claim(tie: Tie) -> TiedClaim | None:
    gain = tie.gain
    treatment, baseline = (tie.table.cell(it, tie.column) for it in (tie.treatment, tie.baseline))
    if not (treatment and baseline):
        return None
    return TiedClaim(
        "difference",
        [[(treatment, baseline)]],
        stated=gain.digits.lstrip("+-") if gain and not gain.at_least else None,
        relative=tie.relative,
        credits=tie_credits(tie),
    )


def tie_credits(tie: Tie) -> list[str]:
    statuses = tie.account.statuses.items()
    return [it.factor for it, status in statuses if status in ("credited", "shared", "bundled")]


def credit_rows(subject: str, tie: Tie) -> Iterator[FileRow]:
    table, account = tie.table, tie.account
    yield CreditRow(
        subject=subject,
        table_name=table.loaded.name,
        turned=tie.treatment.turned,
        words=account.credit,
        basis=tie.basis,
        gain=tie.gain.printed if tie.gain else None,
        sure=tie.sure and account.plain,
    )
    for position, (change, status) in enumerate(account.statuses.items()):
        yield CreditChangeRow(
            subject=subject,
            position=position,
            factor=change.factor,
            words=change.words,
            before=change.before,
            after=change.after,
            status=status,
            source=change.source,
            other_table=change.table,
            sure=change.sure,
        )
    if (tie.is_confounded or account.having("admitted")) and (isolating := tie.isolating()):
        treatment, without, with_it = (
            table.cell(it, tie.column) for it in (tie.treatment, *isolating)
        )
        if treatment and without and with_it:
            yield AblationRow(
                subject=subject,
                treatment_cell=treatment.cell_id,
                without_cell=without.cell_id,
                with_cell=with_it.cell_id,
            )
