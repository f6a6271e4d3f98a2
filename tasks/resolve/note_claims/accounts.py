"""Says which of the changes between two systems a note's sentence credits.

A note has a subject, so it may leave the cause unsaid: "+0.9 BLEU over five pairs".
"""

import re
from collections.abc import Sequence
from functools import cached_property

from tasks.extract.credits import StatedCredit
from tasks.resolve.credits.accounts import Account, Credit, Status, only_describes
from tasks.resolve.credits.changes import Change
from tasks.resolve.credits.wording import Abbreviations, Text
from tasks.resolve.names import name_key
from tasks.resolve.note_claims.tables import NoteTable
from tasks.resolve.row_factors import System
from tasks.resolve.techniques import Techniques

_STANDS_FOR_THE_SUBJECT = re.compile(
    r"(?:(?:so|then|overall),? )?(?:it|they|this|that|doing so|(?:(?:this|their|the paper['’]s) )?"
    r"(?:proposed |new )?(?:change|method|technique|trick|idea|swap|approach|modification))",
    re.IGNORECASE,
)
_JOINED = re.compile(r"\b(?:[A-Z][a-z]+){2,}\b")
_A_WHOLE_SYSTEM = re.compile(
    r"\b(?:full|whole|complete|final|best|combin\w+|together|in total|recipe|pipeline|ensemble"
    r"|(?:the|their|its) (?:model|system|network|agent) (?!of\b|from\b))",
    re.IGNORECASE,
)


class Wording:
    """Some words of a note, in which changes are looked for.

    A technique that the vocabulary knows counts only by its own names, since nearly any sentence
    about one norm has a word of another's.
    """

    def __init__(self, text: str, techniques: Techniques, abbreviations: Abbreviations) -> None:
        self.text = Text(text, abbreviations)
        self._techniques = techniques

    @cached_property
    def techniques(self) -> list[str]:
        return [name for name, _ in self._techniques.named_in(self.text.text)]

    def names_a_level(self, table: NoteTable) -> bool:
        """A quick test of whether it may credit any change in the table."""
        return any(it in self.techniques or self.text.has(it) for it in table.level_names)

    def credits(self, table: NoteTable, changes: Sequence[Change]) -> list[Change]:
        """The changes whose new level it names in full."""
        return [
            it
            for it in changes
            if it.source not in ("name", "group", "size") and self._has_new_level(table, it)
        ]

    def mentions(self, table: NoteTable, changes: Sequence[Change], plainly: bool) -> list[Change]:
        """Those that it speaks of, by either level."""
        others = [it for it in changes if it not in table.technique_names]
        found = (self.text.credits if plainly else self.text.named)(others, True)
        # A column GN is that of GroupNorm.
        initials = {"".join(filter(str.isupper, it)) for it in _JOINED.findall(self.text.text)}
        return [
            it
            for it in changes
            if it in found
            or it.words in initials
            or set(table.technique_names.get(it, ())) & set(self.techniques)
        ]

    def _has_new_level(self, table: NoteTable, change: Change) -> bool:
        if names := table.technique_names.get(change):
            return names[1] in self.techniques
        if change.is_switch:
            return change.starts and self.text.has(change.words)
        is_spelled_out = name_key(change.after) in name_key(self.text.text)
        return (
            any(map(str.isalpha, change.after)) and is_spelled_out and self.text.has(change.after)
        )


class NoteCredit:
    """A note's sentence, ready to be set against many pairs of systems.

    `context` has the sentences before it in its paragraph, the nearest first, and last the note's
    title and keywords.
    """

    def __init__(
        self,
        stated: StatedCredit,
        text: str,
        context: Sequence[str],
        techniques: Techniques,
        abbreviations: Abbreviations,
    ) -> None:
        self.credit = Credit(stated, text, abbreviations)
        self._context = context
        self._techniques = techniques
        self._abbreviations = abbreviations
        self._whole = self._wording(text)
        causes = [it.words for it in stated.phrases]
        self.has_pronoun = any(map(_STANDS_FOR_THE_SUBJECT.fullmatch, causes))
        self._causes = self._wording("; ".join(causes)) if causes else self._whole
        self._causes.techniques += sorted(
            it for each in causes for it in techniques.spelled_out_in(each)
        )

    def may_credit(self, table: NoteTable) -> bool:
        """A quick test, which spares most tables the search for a gain."""
        return any(it.names_a_level(table) for it in (self._whole, self._causes, *self._subjects))

    def account(self, table: NoteTable, baseline: System, treatment: System) -> Account | None:
        """None if it credits none of the changes by name, or by the note's subject."""
        changes = table.changes(baseline, treatment)
        known = [it for it in changes if it in table.technique_names]
        if credited := self._causes.credits(table, known):
            return self._with_credited(table, changes, credited)
        others = [it for it in changes if it not in known]
        account = self.credit.account(others, table.has_ticks, is_own=False) if others else None
        if account and not account.unnamed and account.having("credited")[0].source != "name":
            rest = self._with_credited(table, known, [], account.credit).statuses
            return Account(account.credit, account.statuses | rest, account.plain)
        if self.credit.stated.phrases and (credited := self._causes.credits(table, others)):
            return self._with_credited(table, changes, credited)
        return None if account and not account.unnamed else self._implied(table, changes)

    def mentions(self, table: NoteTable, changes: Sequence[Change]) -> list[Change]:
        return self._whole.mentions(table, changes, plainly=False)

    def is_about_a_system(self, account: Account) -> bool:
        """Whether it names the treatment's row, and gives no change as the cause."""
        names = [it.after for it in account.statuses if it.source == "name" and it.after]
        causes = (text for phrase, text in self.credit.phrases if phrase.cue != "comparison")
        return any(map(self._whole.text.has, names)) and not any(
            it.named(account.having("credited"), either_level=True) for it in causes
        )

    def names_first(self, table: NoteTable, account: Account) -> bool:
        """In "A beats B", B is credited only if the pair is taken the wrong way round."""
        order = self._whole.techniques
        return not any(
            before in order and after in order and order.index(before) < order.index(after)
            for before, after in (
                table.technique_names.get(it, (None, None)) for it in account.having("credited")
            )
            if before and after and not re.search(r"(?i)replac|swap|switch|from", self._text)
        )

    @property
    def _text(self) -> str:
        return self._whole.text.text

    def _wording(self, text: str) -> Wording:
        return Wording(text, self._techniques, self._abbreviations)

    @cached_property
    def _subjects(self) -> list[Wording]:
        """What an unsaid cause may be. Nothing, if the sentence has a cause of its own."""
        has_own = self._whole.techniques or (self.credit.stated.phrases and not self.has_pronoun)
        if has_own or any(map(_A_WHOLE_SYSTEM.search, [self._text, *self._context[:-1][:1]])):
            return []
        subjects = [self._wording(it) for it in self._context]
        subjects[-1].techniques += self._techniques.spelled_out_in(self._context[-1])
        return subjects

    def _implied(self, table: NoteTable, changes: Sequence[Change]) -> Account | None:
        for subject in self._subjects:
            if credited := subject.credits(table, changes):
                account = self._with_credited(table, changes, credited)
                # A paper's headline gain may well be that of all the parts that it adds.
                adds_parts = any(it.starts for it in account.having("uncredited"))
                is_nearest = subject is self._subjects[0]
                is_plain = is_nearest if self.has_pronoun else not adds_parts
                return Account(account.credit, account.statuses, is_plain)
        return None

    def _with_credited(
        self,
        table: NoteTable,
        changes: Sequence[Change],
        credited: Sequence[Change],
        words: str | None = None,
    ) -> Account:
        mentioned = self.mentions(table, changes)
        statuses: dict[Change, Status] = {}
        for change in changes:
            if change in credited:
                statuses[change] = "credited"
            elif change.source == "name" and (table.has_ticks or only_describes(change)):
                statuses[change] = "follows"
            else:
                statuses[change] = "shared" if change in mentioned else "uncredited"
        names = (it.words if it.is_switch else it.after for it in credited)
        return Account(words or " and ".join(names), statuses, plain=True)
