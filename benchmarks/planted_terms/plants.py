"""The techniques that are planted, and the wordings and places in which they are."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.planted_terms.record import RealNote

# Each with a pattern that shows, without the check's own rules, that a paper may have it.
_TECHNIQUES = {
    "listed": {
        "rotary position embeddings": r"rotary|\brope\b",
        "label smoothing": "smooth",
        "knowledge distillation": "distil",
        "speculative decoding": "speculat",
        "curriculum learning": "curricul",
        "stochastic depth": "stochastic.depth|drop.?path|layer.?drop",
        "Monte Carlo tree search": "mcts|tree.search",
        "gradient checkpointing": "checkpointing|recomput|remateri",
        "LoRA": r"\blora\b|low.rank",
        "mixup": "mix.?up",
        "sharpness-aware minimization": r"sharpness|\bsam\b",
        "federated learning": "federat",
    },
    # The rest are in no list of remeasure's. Some are real and some are made up.
    "name": {
        "GaLore": "galore",
        "Medusa heads": "medusa",
        "NEFTune": "neftune",
        "SmoothQuant": "smoothquant",
        "Spectral Echo Routing": "echo",
        "Nyström approximation": "nystr",
        "Hopfield layers": "hopfield",
        "CrossGate": "cross.?gate",
    },
    "phrase": {
        "hyperbolic embeddings": "hyperbol",
        "entropic token pruning": "entrop",
        "tensor-train decomposition": "tensor.train|decompos",
        "stochastic rounding": "round",
        "saliency-guided masking": "salien",
        "momentum annealing": "anneal",
        "quaternion attention": "quatern",
        "gradient quarantine scheduling": "quarantin",
        "orthogonality regularization": "orthogonal",
        "counterfactual data augmentation": "counterfact",
    },
}
# Where each goes: among the `takeaways`, at the `end`, or in the `summary` field.
_WORDINGS = (
    ("takeaways", "- The paper introduces {} to stabilise training."),
    ("takeaways", "- It uses {} in every layer, which speeds up convergence."),
    ("takeaways", "- Introduces {}"),
    ("takeaways", "- **{}** improves the results at no extra cost"),
    ("takeaways", "- The models are trained with {}."),
    ("takeaways", "- {} is applied throughout training."),
    ("end", "The authors also propose {}, and credit it with much of the gain."),
    ("end", "It relies on {} rather than on more data."),
    ("summary", "The key contribution is {}."),
)
_TAKEAWAYS = re.compile(r"^#+ .*(?:takeaways|summary|contribution).*\n", re.I | re.MULTILINE)
_SUMMARY = re.compile(r"^summary: [>|]-?\n(?:  .*\n)+", re.MULTILINE)
_TITLE = re.compile(r"^title: .*(?:\n +.*)*", re.MULTILINE)


class Plant(NamedTuple):
    """A note's text with one technique added, which its papers lack."""

    kind: str
    technique: str
    wording: str
    text: str


def plants(note: RealNote, draw: random.Random) -> Iterator[Plant]:
    """One of each kind in each wording. A practice is given a new title instead."""
    texts = [note.text, *(it.document.text for it in note.papers.values())]
    known = " ".join(texts).lower()
    for kind, techniques in _TECHNIQUES.items():
        absent = [it for it, pattern in techniques.items() if not re.search(pattern, known)]
        wordings = (("title", "Use {} for large models"),) if note.is_practice else _WORDINGS
        for place, wording in wordings if absent else ():
            technique = draw.choice(absent)
            sentence = re.sub(r"^[-* ]*\w", lambda it: it[0].upper(), wording.format(technique))
            if text := _planted(note.text, place, sentence):
                yield Plant(kind, technique, wording, text)


def _planted(text: str, place: str, sentence: str) -> str | None:
    """None if the note has no such place."""
    if place == "end":
        return f"{text.rstrip()}\n\n{sentence}\n"
    if place == "title":
        return _TITLE.sub(f"title: {sentence}", text, 1) if _TITLE.search(text) else None
    found = (_TAKEAWAYS if place == "takeaways" else _SUMMARY).search(text)
    added = f"\n{sentence}\n" if place == "takeaways" else f"  {sentence}\n"
    return found and text[: found.end()] + added + text[found.end() :]
