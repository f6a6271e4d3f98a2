"""Reads factors from labels: steps such as `+ X` and `w/o X`, and settings in brackets."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from tasks.resolve.row_factors.headings import KINDS, kind_of
from tasks.resolve.row_factors.systems import Level, System, new_factor, slug, switched
from tasks.resolve.vocabulary import Vocabulary

OURS = re.compile(r"\b(ours?|proposed|this work)\b", re.IGNORECASE)
FULL = re.compile(r"\b(full|complete|all|final|both)\b", re.IGNORECASE)
BASELINE = re.compile(r"\b(baseline|vanilla|base)\b", re.IGNORECASE)

_ADDS = r"\++ ?|w/(?!o) ?|with |add "
_REMOVES = r"(?:[-−–] ?)?w/o\.? |[-−–] ?(?=[^\d ])|without |no |remove |minus "
_STEP = re.compile(rf"(?:(?P<adds>{_ADDS})|{_REMOVES})(?P<rest>.+)", re.IGNORECASE)
_STEP_START = re.compile(r" ?\+(?= ?\w)| \(?(?=w/|with(?:out)? |no |[-−–] )", re.IGNORECASE)
_NEXT_STEP = re.compile(r",? (?=\+ ?\w|w/o? |with(?:out)? |[-−–] )|, (?:and )?| & | and ")
_REMARK = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\W*$")
_TECHNIQUE = re.compile(r"(?=.*[^\W\d_])[^\s,;:<>]+(?: [^\s,;:<>]+){0,3}")
_MOST_STEPS = 30
_ABLATION = re.compile(r"ablat|remov", re.IGNORECASE)
_CUMULATIVE = re.compile(
    r"cumulative|incrementally|progressively|successively|sequentially|gradually add"
    r"|(?:on top of|adds? to|builds? on|added to|in addition to) (?:the |all )?(?:previous"
    r"|preceding|(?:rows?|ones?|those) (?:above|before))|(?:each|every) row (?:adds|includes|keeps)"
    r"[^.]{0,50}(?:previous|preceding|above|before)|one after (?:another|the other)",
    re.IGNORECASE,
)
_SEPARATE = re.compile(r"individually|separately|independently|in isolation", re.IGNORECASE)
_PRINTED_GAIN = re.compile(r"\(\+ ?(\d+\.\d+)")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]|, ([^()\[\]]+)$")
_AMOUNT = r"\d[\d.,]*(?:e-?\d+)? ?[kKMBT%x×]?"
_SETTING = re.compile(
    rf"(?P<amount>{_AMOUNT})[ -]?(?P<unit>[^\W\d_][\w .-]*|°C)"
    rf"|(?P<name>[^\W\d_][\w .-]*?) ?(?:[=:] ?(?P<value>\S+)| (?P<number>{_AMOUNT}))"
)
_UNITS = {"ep": "epochs", "epoch": "epochs", "px": "resolution", "°C": "temperature", "mg": "dose"}
_MODEL_FAMILY = re.compile(
    r"(?:(?:res(?:ne[xs]?t)?|vgg|densenet|efficientnet|mobilenet|wrn|r)-?[bv]?\d+"
    r"|(?:vit|swin|deit|convnext|bert|roberta|t5)-(?:[tsblh]|tiny|small|base|large|huge)\b)\S*",
    re.IGNORECASE,
)

_Combination = Literal["cumulative", "perhaps cumulative", "separate"]


class _Step(NamedTuple):
    technique: str
    on: bool


def read_brackets(systems: Sequence[System], vocabulary: Vocabulary) -> None:
    """Move settings such as `(300 epochs)` and `(lr=0.1)` from the names to the factors."""
    for system in systems:
        for found in list(_BRACKETS.finditer(system.name)):
            parts = [it.strip() for it in re.split("[,;] ", found[1] or found[2])]
            settings = [_setting(it, vocabulary) for it in parts]
            for setting in settings:
                system.levels = setting | system.levels
            if all(settings):
                system.name = " ".join(system.name.replace(found[0], " ").split())


def _setting(text: str, vocabulary: Vocabulary) -> dict[str, Level]:
    if _MODEL_FAMILY.fullmatch(text):
        return {"backbone": Level(text, "backbone", "brackets", "model")}
    if not (found := _SETTING.fullmatch(text)):
        return {}
    words = (found["unit"] or found["name"]).strip(" .")
    words = _UNITS.get(words, words)
    kind = kind_of(words)
    if not (found["value"] or (kind and KINDS[kind].numeric)):
        return {}
    value = (found["amount"] or found["value"] or found["number"]).strip()
    return {new_factor(words, "{}_setting", vocabulary): Level(value, words, "brackets", kind)}


def read_steps(systems: Sequence[System], context: str, vocabulary: Vocabulary) -> None:
    """Give `+ X` and `w/o X` rows, and the row that they start from, their factors.

    Unless the table or its `context` shows whether steps add up, a row gets only what holds
    either way.
    """
    families = list(_families(systems, bool(_ABLATION.search(context)), vocabulary))
    said = _how_said_to_combine(context) if families else None
    for base, members in families:
        how = _how_steps_combine(base, members, said)
        family = [base]
        for each, steps, is_named in members:
            previous = family[-1]
            if how == "cumulative" and not is_named:
                each.levels = _steps_of(previous) | each.levels
            elif how == "perhaps cumulative" and not is_named and previous is not base:
                earlier = _steps_of(previous).items()
                each.levels = {name: it._replace(sure=False) for name, it in earlier} | each.levels
            elif how == "separate" or is_named:
                each.levels = _steps_of(base) | each.levels
            for technique, on in steps:
                change = _change(technique, on, vocabulary)
                before = switched(technique, not on, "step", vocabulary)
                is_switch = before.keys() == change.keys()
                if is_switch and len(family) <= _MOST_STEPS:
                    unsaid = (
                        it for it in family if not before.keys() & (it.resolved | it.levels).keys()
                    )
                    for member in unsaid:
                        member.levels |= before
                # An entry in a paper file says that its factors are the whole system. With one,
                # `Rezero + LayerNorm` would pass for any other LayerNorm row, so a level that its
                # label gives is left to the label.
                if is_switch or any(each.resolved.get(k) != it.value for k, it in change.items()):
                    each.levels |= change
            adds_to_previous = each.name.startswith("+") and how != "separate"
            each.base, each.step_from = base, previous if adds_to_previous else base
            family.append(each)


_Member = tuple[System, list[_Step], bool]
"""A row, its steps, and whether its label names the row that they start from."""


def _families(
    systems: Sequence[System], is_ablation: bool, vocabulary: Vocabulary
) -> Iterator[tuple[System, list[_Member]]]:
    by_name = {(it.group, _bare(it.name)): it for it in reversed(systems)}
    families: dict[System, list[_Member]] = {}
    above: System | None = None
    for each in systems:
        start = _STEP_START.search(each.name, 2)
        prefix = each.name[: start.start()] if start else ""
        named = (
            by_name.get((each.group, _bare(prefix)))
            if prefix and not _STEP.fullmatch(each.name)
            else None
        )
        if start and named and named is not each and not each.complete:
            text = each.name[start.start() :].strip().removeprefix("(")
            text = text.removesuffix(")") if "(" in start[0] else text
            if steps := _steps(text, vocabulary):
                families.setdefault(named, []).append((each, steps, True))
        elif not above or each.complete or not _STEP.fullmatch(each.name):
            above = each
        # Outside an ablation, `- Hate` is more often an item of a list than a removal.
        elif (is_ablation or not each.name.startswith(("-", "–")) or _is_whole(above)) and (
            steps := _steps(each.name, vocabulary)
        ):
            # The row above a `w/o X` is often a rival's system, and not the one that has X.
            if steps[0].on or ((above is systems[0] or _is_whole(above)) and not above.complete):
                families.setdefault(above, []).append((each, steps, False))
            else:
                for technique, on in steps:
                    each.levels |= _change(technique, on, vocabulary)
    yield from families.items()


def _is_whole(system: System) -> bool:
    return bool(OURS.search(system.name) or re.search(r"(?i)\b(full|complete)\b", system.name))


def _bare(name: str) -> str:
    return slug(_REMARK.sub("", name)) + "+" * name.endswith("+")


def _steps(text: str, vocabulary: Vocabulary) -> list[_Step]:
    """Empty unless every part is a technique, which a number or a sentence is not."""
    text = _REMARK.sub("", text) if not vocabulary.settings_for(text.lstrip("+ ")) else text
    if re.match(r"\+\w", text):
        text = re.sub(r"(?<=\w)\+(?=\w)", " +", text)
    steps: list[_Step] = []
    for part in _NEXT_STEP.split(text):
        found = _STEP.fullmatch(part)
        if not (found or steps):
            return []
        name = (found["rest"] if found else part).strip()
        is_plain = _TECHNIQUE.fullmatch(name) and not re.search(r"[+&] ?\w", name)
        if not (is_plain or vocabulary.settings_for(name)) or FULL.fullmatch(name):
            return []
        steps.append(_Step(name, bool(found["adds"]) if found else steps[-1].on))
    return steps


def _steps_of(system: System) -> dict[str, Level]:
    return {factor: it for factor, it in system.levels.items() if it.source == "step"}


def _how_said_to_combine(context: str) -> _Combination | None:
    if _CUMULATIVE.search(context):
        return "cumulative"
    return "separate" if _SEPARATE.search(context) else None


def _how_steps_combine(
    base: System, members: Sequence[_Member], said: _Combination | None
) -> _Combination | None:
    rows = [system for system, _, is_named in members if not is_named]
    techniques = [slug(it.technique) for _, steps, _ in members for it in steps]
    if not 1 < len(rows) <= _MOST_STEPS:
        return None
    # Beside `+ A + B`, a row `+ B` has no A.
    if len(set(techniques)) < len(techniques):
        return "separate"
    last = _REMARK.search(rows[-1].name)
    if (
        said == "cumulative"
        or any(it.name.startswith("++") for it in rows)
        or (last and FULL.search(last[0]))
        or _prints_gain_over(rows[1], rows[0])
    ):
        return "cumulative"
    if said == "separate" or _prints_gain_over(rows[1], base):
        return "separate"
    return "perhaps cumulative" if len(rows) > 2 and _moves_one_way([base, *rows]) else None


def _moves_one_way(systems: Sequence[System]) -> bool:
    for column in systems[0].cells:
        cells = [it.cells.get(column) for it in systems]
        values = [it.value for it in cells if it and it.value is not None and not it.power]
        if len(set(values)) == len(systems):
            return values in (sorted(values), sorted(values, reverse=True))
    return False


def _prints_gain_over(system: System, other: System) -> bool:
    """Whether a cell such as `77.7 (+0.6)` gives its gain over the other system."""
    for column, cell in system.cells.items():
        before, gain = other.cells.get(column), _PRINTED_GAIN.search(cell.text)
        if gain and before and cell.value is not None and before.value is not None:
            return cell.value - before.value == Decimal(gain[1])
    return False


def _change(technique: str, on: bool, vocabulary: Vocabulary) -> dict[str, Level]:
    """`+ ScaleNorm` and `with K=4` choose a level. Anything else is switched on or off."""
    name, equals, level = technique.partition("=")
    if on and (settings := vocabulary.settings_for(technique)):
        return {factor: Level(value, technique, "step") for factor, value in settings.items()}
    if on and equals and slug(name) and level.strip():
        return {slug(name): Level(level.strip(), name.strip(), "step")}
    return switched(technique, on, "step", vocabulary)
