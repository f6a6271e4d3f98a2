"""Names the system of each line on the axis that lists them."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from tasks.resolve.meanings.axes import Kind, Line
from tasks.resolve.meanings.paper_text import PaperText, TableText
from tasks.resolve.meanings.parts import SHOTS, Part, is_coined
from tasks.resolve.names import spelling_key
from tasks.resolve.vocabulary import Vocabulary

Labelled = tuple[Part, Kind | None]

_SIZE = re.compile(r"(?<![\w.])\d+(?:\.\d+)?[BM]\b", re.IGNORECASE)
_HAS_SIZE = re.compile(r"\d ?[BM]\b", re.IGNORECASE)
_OWN_NAME = re.compile(r"\(ours?[,;] ([^(),;]+)\)", re.IGNORECASE)
_SYMBOL = re.compile(r"\(([^\W\d_])\)$")
_NO_NAME = re.compile(
    r"(?:row|column) \d+|#\d+|n/?a|\(?(?:\d|[a-h]|[IVX]+)\)|[IVX]+"
    r"|(?:prompt(?:ing)? )?(?:strategy|method)|model|setting|performance|accuracy",
    re.IGNORECASE,
)
# Words that tell the lines of one table apart, and name nothing outside it.
_SETTING_ONLY = re.compile(
    r"yes|no|none|all|both|top|best|worst|final|default|full|original|plain|(?:non-)?thinking",
    re.IGNORECASE,
)
_GROUP = re.compile(
    r"\b(?:models|methods|l?lms|baselines|approaches|systems|results|work|model size|studies"
    r"|experiments|ablations)\b"
    r"|^(?:(?:open|closed)(?:[- ](?:sourced?|weights?))?|proprietary|\w+-based|pre-?trained)$",
    re.IGNORECASE,
)
_TUNED_GROUP = re.compile(r"\b(?:chat|instruct(?:ion)?)\b", re.IGNORECASE)
_GROUP_WITH = re.compile(r"\b(?:with|w/) (?!proprietary)(\S+(?: \S+)?)$")
_MODEL_ITSELF = re.compile(r"(?:base(?:line)?|vanilla|original|none)(?: model)?\b", re.IGNORECASE)
_REMOVAL = re.compile(r"[−–-]|(?:w/o|w\.o\.?|without|no)\b", re.IGNORECASE)
_TUNED_MODELS = re.compile(
    r"\b(?:chat|instruct|instruction[- ](?:fine-?)?tuned) (?:\(\w+\) )?(?:models|LLMs)\b",
    re.IGNORECASE,
)
_UNTUNED = re.compile(r"\b(?:base|pre-?\w*train|before|without|foundation)", re.IGNORECASE)
_OWN_MODEL = re.compile(r"(?:full|complete|final) (?:model|system|method)", re.IGNORECASE)
_ABLATION = re.compile(r"\bablat", re.IGNORECASE)
_LONGEST_NAME = 100


@dataclass
class _Draft:
    """A system's name, and the other parts of its label."""

    name: str
    words: str
    needed: list[str] = field(default_factory=list)
    """They make it another system than the one of that name."""
    optional: list[str] = field(default_factory=list)
    """They belong to the name only if they tell two lines apart."""
    sizes: list[str] = field(default_factory=list)
    """Counts of parameters, which take the place of `optional` where there is none."""


def with_variant(name: str, variant: str) -> str:
    """`Llama 2 7B + RAG`, `OPT 13B` or `LoRA (LLaMA-7B)`."""
    if not variant:
        return name
    if variant[0] == "+":
        return f"{name} + {variant[1:].lstrip()}"
    is_size = _SIZE.fullmatch(variant) and not (_HAS_SIZE.search(name) or name.endswith(")"))
    if is_size or re.match(r"[−–-]|w/|with(?:out)? ", variant):
        return f"{name} {variant}"
    is_open = name.endswith(")") and not re.search(r"\(\d{4}[a-z]?\)$", name)
    return f"{name[:-1]}, {variant})" if is_open else f"{name} ({variant})"


def joint_name(line: Line, variant: str, vocabulary: Vocabulary) -> str | None:
    """The system of a cell, from its line's system and what the other axis changes in it."""
    name, model = line.value("system"), vocabulary.system(variant).canonical
    is_prompting = all(part.is_prompting for part, _ in line.system_parts)
    if not name:
        return model if is_prompting and line.value("shots") else None
    family, _, setting = name.removesuffix(")").partition(" (")
    # Under a caption that names only a family, the other axis gives each model's size.
    if model and model.startswith(f"{family} ") and not vocabulary.system(family).canonical:
        name, variant = model, setting
    elif model and is_prompting and line.system_parts:
        name, variant = model, name
    joint = with_variant(name, variant)
    return vocabulary.system(joint).canonical or joint


def _as_setting(parts: Sequence[Part]) -> str:
    """`Documents (k) / 3` is `k=3`. What a model is compared with is no part of it."""
    texts = [re.split(r" vs\.? ", it.plain)[0] for it in parts if it.plain]
    if (
        len(texts) > 1
        and parts[-1].is_level
        and not (parts[-1].is_size or parts[-2].like_system or parts[-2].is_level)
    ):
        symbol = _SYMBOL.search(texts[-2])
        texts[-2:] = [f"{symbol[1] if symbol else texts[-2]}={texts[-1]}"]
    return ", ".join(texts)


def _is_standard(part: Part) -> bool:
    return part.is_prompting and part.plain.lower().startswith("standard")


def column_variant(parts: Sequence[Part]) -> str:
    """What a line of measurements changes in the system. `Base model` changes nothing."""
    setting = _as_setting([it for it in parts if not _is_standard(it)])
    itself = _MODEL_ITSELF.match(setting)
    return setting[itself.end() :].strip(" ,") if itself else setting


def _is_sized_model(part: Part) -> bool:
    is_name = part.like_system or is_coined(part.plain.partition(" ")[0])
    return bool(part.system or (is_name and not part.is_size and _HAS_SIZE.search(part.plain)))


def _main(parts: Sequence[Labelled]) -> Part:
    """The part that names the system. The others give its group, its size or its settings."""

    if len(parts) == 1:
        return parts[0][0]
    has_model = any(_is_sized_model(part) for part, _ in parts)

    def rank(at: int) -> tuple[int, ...]:
        part, kind = parts[at]
        is_name = bool(part.plain or part.is_ours) and kind not in ("remark", "size")
        is_name = is_name and not (part.is_size or part.is_level or _GROUP.search(part.plain))
        return (
            is_name,
            not (_MODEL_ITSELF.fullmatch(part.plain) or _SETTING_ONLY.fullmatch(part.plain)),
            not (has_model and part.is_prompting),
            # Beside a model, plain words such as `Pruned` are a setting of that model.
            not has_model or part.like_system or is_coined(part.plain),
            kind == "system",
            kind != "group" or bool(part.system),
            kind == "backbone",
            (part.like_system or is_coined(part.plain)) and not part.is_change,
            part.like_system and not part.is_change,
            -at if kind == "system" or part.system else at,
        )

    return parts[max(range(len(parts)), key=rank)][0]


class SystemNamer:
    """Gives each line a system, from its label or, for a line of settings, from the caption."""

    def __init__(self, text: TableText, paper: PaperText, vocabulary: Vocabulary) -> None:
        self._title = text.title
        self._paper = paper
        self._vocabulary = vocabulary

    def name(self, lines: Sequence[Line], only_known: bool) -> None:
        are_settings = self._are_settings(lines)
        drafts: dict[Line, _Draft] = {}
        base: _Draft | None = None
        own, above_own = self._ablated(lines)
        for line in lines:
            parts = [it for it in line.system_parts if not _NO_NAME.fullmatch(it[0].plain)]
            if only_known and not any(part.system for part, _ in parts):
                continue
            main = _main(parts) if parts else None
            # An ablation may list what was taken out of a method above the method itself.
            is_ablated = main and own and line in above_own and _REMOVAL.match(main.plain)
            if draft := self._draft(line, parts, own if is_ablated else base, are_settings):
                drafts[line] = draft
            if not (main and main.is_change):
                base = draft
        self._add_tuning(drafts.values())
        alike = defaultdict(set)
        for draft in drafts.values():
            draft.optional = draft.optional or draft.sizes
            alike[draft.name, *draft.needed].add(tuple(draft.optional))
        for line, draft in drafts.items():
            # Where a name stands only once, its group and its backbone only describe it.
            is_repeated = len(alike[draft.name, *draft.needed]) > 1
            name = with_variant(draft.name, ", ".join(draft.needed + draft.optional * is_repeated))
            if len(name) <= _LONGEST_NAME:
                line.know("system", self._vocabulary.system(name).canonical or name, draft.words)

    def _ablated(self, lines: Sequence[Line]) -> tuple[_Draft | None, set[Line]]:
        """In an ablation that lists the paper's own system once, that and the lines above it."""
        if not _ABLATION.search(self._title.text):
            return None, set()
        name = spelling_key(self._paper.own_system[0] or "")
        found = [
            at
            for at, line in enumerate(lines)
            for part, _ in line.system_parts
            if not part.is_change
            if part.is_ours
            or _OWN_MODEL.fullmatch(part.plain)
            or (name and spelling_key(part.plain) == name)
        ]
        if len(found) != 1:
            return None, set()
        own = lines[found[0]]
        return self._draft(own, own.system_parts, None, False), set(lines[: found[0]])

    def _add_tuning(self, drafts: Collection[_Draft]) -> None:
        """Under a caption about chat models, `Gemma 7B` is not the base model."""
        title = self._title.text
        if _TUNED_MODELS.search(title) and not _UNTUNED.search(title):
            names = (self._vocabulary.system(it.name).canonical or "" for it in drafts)
            if not any(map(_TUNED_GROUP.search, names)):
                for draft in drafts:
                    _ = self._complete(draft, "Instruct") or self._complete(draft, "Chat")

    def _are_settings(self, lines: Sequence[Line]) -> bool:
        """Whether the axis lists settings of one system, or no systems at all."""
        labels = [it.system_parts for it in lines if it.system_parts]
        kinds = {kind for parts in labels for _, kind in parts}
        mains = [*map(_main, labels)]
        if kinds & {"system", "backbone"} or any(it.system for it in mains):
            return False
        if any(it.is_ours for it in mains):
            return "other" in kinds and len(self._title.systems) == 1
        if kinds <= {"dataset", "subset", "training", "group", "remark"}:
            return True
        if 3 * sum(it.like_system or is_coined(it.plain) for it in mains) >= len(mains):
            return "other" in kinds and len(self._title.systems) == 1
        return bool(self._title.systems or _ABLATION.search(self._title.text))

    def _draft(
        self, line: Line, parts: list[Labelled], base: _Draft | None, are_settings: bool
    ) -> _Draft | None:
        if not parts:
            return self._of_caption("")
        main = _main(parts)
        if main.is_average and " " not in main.plain and not is_coined(main.plain):
            return None
        if own := _OWN_NAME.search(main.text):
            return _Draft(own[1], line.label)
        others = [it for it in parts if it[0] is not main and it[0].plain]
        name = main.plain
        if name and not main.like_system and (shots := SHOTS.match(main.text)):
            name = f"{shots[0]} {name}"  # A way of prompting, such as 3-shot CoT.
        if _OWN_MODEL.fullmatch(name):
            draft = self._of_paper("")
        elif main.is_ours and (not name or main.is_change or main.is_size or name[0] == "("):
            draft = self._of_paper(name.strip("()"))
        elif main.is_change:
            if above := next(
                (it for it in others if it[0].like_system and not it[0].is_change), None
            ):
                others.remove(above)
                base = _Draft(above[0].plain, line.label)
            draft = (
                _Draft(with_variant(base.name, name), line.label)
                if base
                else self._of_caption(name)
            )
        elif (
            main.is_size
            or main.is_level
            or not name
            or (are_settings and not self._is_model(main))
            or _SETTING_ONLY.fullmatch(name)
        ):
            ordered = parts if main.is_level or main.is_size else [(main, None), *others]
            setting = _as_setting([it for it, kind in ordered if kind != "remark"])
            if main.is_level and not main.is_size and len(parts) == 1 and "=" not in setting:
                setting = f"{line.heading}={setting}" if line.heading else setting
            return self._of_caption(setting)
        elif main.is_prompting and not others and len(self._title.systems) == 1:
            return self._of_caption("" if _is_standard(main) else name)
        else:
            draft = _Draft(name, line.label)
        if draft:
            for part, kind in others:
                self._add_part(draft, main, part, kind)
            if size := _SIZE.search(line.heading):
                self._complete(draft, size[0])
        return draft

    def _add_part(self, draft: _Draft, main: Part, part: Part, kind: Kind | None) -> None:
        if kind == "remark":
            draft.optional += [] if part.is_level else [part.plain]
        elif _GROUP.search(part.plain):
            self._add_group(draft, part.plain)
        elif part.is_size and kind in ("size", "system", "group", None):
            if not _HAS_SIZE.search(draft.name):
                sized = self._sized(draft.name, part.plain)
                draft.sizes += [part.plain] if sized == draft.name else []
                draft.name = sized
            elif kind != "size":
                draft.optional.append(part.plain)
        elif (
            kind == "size"
            or _MODEL_ITSELF.fullmatch(part.plain)
            or _is_standard(part)
            or (spelling_key(part.plain) in spelling_key(draft.name) and not part.is_level)
        ):
            return
        elif not (kind != "group" and self._complete(draft, part.plain)):
            is_known = bool(self._vocabulary.system(draft.name).canonical)
            changes_it = kind in ("system", "training") or (part.like_system and not part.system)
            changes_it = changes_it or part.is_prompting
            # A group `Without tools` holds the models as they are.
            is_change = part.is_change and not (kind == "group" and _REMOVAL.match(part.plain))
            is_needed = is_change or (is_known and changes_it and kind != "group")
            (draft.needed if is_needed else draft.optional).append(part.plain)

    def _add_group(self, draft: _Draft, heading: str) -> None:
        """`7B models` gives a size, `Chat models` a variant, and `Models with tools` a change."""
        if (size := _SIZE.search(heading)) and not self._complete(draft, size[0]):
            draft.optional.append(size[0])
        if _TUNED_GROUP.search(heading) and not re.search(
            r"(?i)\b(?:base|pre|non|with|and)", heading
        ):
            _ = self._complete(draft, "Instruct") or self._complete(draft, "Chat")
        if added := _GROUP_WITH.search(heading):
            draft.optional.append(f"+ {added[1]}")

    def _complete(self, draft: _Draft, word: str) -> bool:
        """Add a word to the name if the two together are a known model."""
        is_known = self._vocabulary.system(f"{draft.name} {word}").resolved
        if is_known:
            draft.name = f"{draft.name} {word}"
        return is_known

    def _sized(self, name: str, size: str) -> str:
        """A count of millions of parameters adds nothing to a name such as ResNet-50."""
        sized = f"{name} {size.lstrip('~∼')}"
        if self._vocabulary.system(sized).canonical:
            return sized
        return name if self._vocabulary.system(name).canonical or size[-1] in "mM" else sized

    def _of_paper(self, variant: str) -> _Draft | None:
        name, words = self._paper.own_system
        return _Draft(with_variant(name, variant), words) if name else None

    def _of_caption(self, setting: str) -> _Draft | None:
        """The one model that the caption names, or in an ablation the paper's own."""
        title = self._title
        if len(title.systems) == 1:
            return _Draft(with_variant(title.systems[0], setting), title.text)
        own = "" if title.systems else self._paper.own_system[0]
        if own and (
            own.casefold() in title.text.casefold()
            or (setting and _ABLATION.search(title.text))
            or _SIZE.fullmatch(setting)
        ):
            return self._of_paper(setting)
        return None

    def _is_model(self, part: Part) -> bool:
        if part.is_ours or (part.like_system and _is_sized_model(part)):
            return True
        own = self._paper.own_system[0]
        is_own = own and part.plain.casefold().startswith(own.casefold())
        is_captioned = (
            len(self._title.systems) == 1
            and is_coined(part.plain.partition(" ")[0])
            and len(part.plain) > 5
        )
        return bool(
            is_own
            or is_captioned
            or (is_coined(part.plain) and self._vocabulary.names_family(part.plain))
        )
