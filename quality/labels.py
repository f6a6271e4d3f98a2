"""The parts of a row's or a column's label, as the readers join them: `Math / GSM8K #2`."""

import re
from functools import lru_cache

LABEL_JOINER = " / "
# Readers number a label that their table repeats.
REPEAT_NUMBER = re.compile(r" #(\d+)$")


@lru_cache(maxsize=2**14)
def parts(label: str) -> tuple[str, ...]:
    """A label's headings and its name, without the number that tells repeated labels apart."""
    return tuple(REPEAT_NUMBER.sub("", label).split(LABEL_JOINER))
