"""How a checkpoint was evaluated, in the two forms that are stored with each of its scores."""

import re
from dataclasses import dataclass, field

# A metric whose signature starts with this has `Protocol.sentence` as its note.
PROTOCOL_MARK = "checkpoint:"


def shots_in(signature: str | None) -> int | None:
    """The shots that a protocol's signature gives."""
    found = re.match(rf"{PROTOCOL_MARK}[^|]*\|shots:(\d{{1,9}})\b", signature or "")
    return int(found[1]) if found else None


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The checkpoint, the scoring rule, the shots and the number of examples behind a score."""

    model: str
    """As `name@revision`."""
    rule: str
    """Words that follow "Scored by"."""
    examples: int | None
    out_of: int | None
    shots: int | None = None
    details: dict[str, object] = field(default_factory=dict)

    @property
    def is_subset(self) -> bool:
        return (self.examples or 0) < (self.out_of or 0)

    @property
    def signature(self) -> str:
        """For queries, in the style of sacrebleu's."""
        parts = {"shots": self.shots, "examples": self.examples, "of": self.out_of, **self.details}
        given = (f"{name}:{value}" for name, value in parts.items() if value is not None)
        return "|".join([f"{PROTOCOL_MARK}{self.model}", *given])

    @property
    def sentence(self) -> str:
        """For a verdict's reason."""
        text = f"Scored by {self.rule}"
        if self.shots is not None:
            text += f", with {self.shots} shot{'s' * (self.shots != 1)}"
        if self.examples:
            share = f"{self.examples:,} of" if self.is_subset else "all"
            text += f", on {share} {self.out_of or self.examples:,} examples"
        return f"{text}."
