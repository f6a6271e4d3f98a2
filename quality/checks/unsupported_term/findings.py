"""Which missing terms open a ticket, and what the finding says."""

from collections.abc import Sequence

from quality.checks.base import Flagged, Subject
from warehouse.reader import Row

_MOST_SPELLINGS_SHOWN = 5
_FIELDS = {"source": "`source`", "introduced_by": "`introduced_by`"}
_OTHER_NAME = "If the paper has it by another name, add that under `terms` in vocabulary.yaml."


def severity_of(term: Row) -> str | None:
    """`ticket`, or `info` for a kind that has accused real notes wrongly. None: no finding."""
    kind, form, evidence = term["kind"], term["form"], term["evidence"]
    if evidence in ("named", "described"):
        return None
    if kind in ("technique", "content"):
        return "ticket"
    is_stated = form in ("introduction", "statement", "advice")
    if evidence == "absent" or (kind == "name" and is_stated):
        # An origin is often older than the words for what it did.
        is_sure = kind == "name" or (is_stated and term["relation"] != "introduced_by")
        return "ticket" if is_sure and form != "mention" else "info"
    is_doubtful = term["missing_words"] or term["cited_work"] or form == "introduction"
    return "info" if is_stated and form != "advice" and is_doubtful else None


def finding(
    subject: Subject, term: Row, relations: Sequence[str], papers: Sequence[Row]
) -> Flagged:
    """`relations` are the fields whose `papers` lack the term."""
    document, name = subject.document, term["term"]
    notes = list(dict.fromkeys(it["note"] for it in papers))
    files = list(dict.fromkeys(it["paper_file"] for it in papers))
    several = len(notes) > 1
    lacks = f"never {'mention' if several else 'mentions'}"
    if term["form"] == "advice":
        fields = " and ".join(_FIELDS[it] for it in relations)
        role = "source" if "source" in relations else "origin"
        title = f'{document} recommends "{name}", which its {role}{"s" * several}, '
        title += f"{', '.join(notes)}, {lacks}"
        claim = f'Its title is "{term["sentence"]}", and {", ".join(notes)} is in its {fields}.'
        repair = f"Name the paper that has it in {fields}, or retitle the practice."
    else:
        whose = "its paper" if notes == [document] else ", ".join(notes)
        title = f'{document} credits {whose} with "{name}", which {"they" if several else "it"} '
        title += lacks
        claim = f'{subject.location} says: "{term["sentence"]}"'
        repair = "Remove the claim, or say that the name is not the paper's."
    return Flagged(
        subject,
        title=title,
        message=f"{claim}\n\n{_search(term, files)}",
        repair=f"{repair} {_OTHER_NAME}",
        # Not the notes' ids, which may change while their papers do not.
        evidence=" ".join([term["term_key"], *sorted({it["paper_id"] for it in papers})]),
        severity="info" if severity_of(term) == "info" else None,
        rests_on=files,
        facts={
            "term": name,
            "form": term["form"],
            "line": term["line"],
            "relations": list(relations),
            "notes": notes,
            "pattern": term["pattern"],
        },
    )


def _search(term: Row, files: Sequence[str]) -> str:
    text = f"The whole text of {', '.join(files)} was searched"
    others = [it for it in term["searched"] if it.lower() != term["term"].lower()]
    if others:
        text += f", also for {_quoted(others[:_MOST_SPELLINGS_SHOWN])}"
        text += " and other spellings" * (len(others) > _MOST_SPELLINGS_SHOWN)
    text += "."
    if term["cited_work"]:
        text += f' Only the bibliography has it, which is no support: "{term["cited_work"]}"'
    elif term["missing_words"]:
        text += f" It has no form of {_quoted(term['missing_words'])}."
    elif term["evidence"] == "partial":
        text += " It has each of the words, but never together."
    if term["kind"] == "phrase":
        text += " The words may be the note's own for something that the paper does have."
    return text


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{it}"' for it in names)
