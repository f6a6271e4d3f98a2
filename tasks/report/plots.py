"""What a plot shows, as plain data. `drawing` turns it into a picture."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass

# In CSS pixels. Shrunk to a phone, it is still legible.
WIDTH = 400


@dataclass(frozen=True, kw_only=True)
class Plot(ABC):
    title: str
    scale: str
    """Where the numbers come from. It is drawn into the picture, so that it travels with it."""
    caption: str
    axis: str
    """What the values are."""

    @property
    @abstractmethod
    def height(self) -> int: ...

    @property
    def size(self) -> tuple[int, int]:
        return WIDTH, self.height

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Strip:
    """One row of a `Strips` plot."""

    label: str
    centre: float | None = None
    interval: tuple[float, float] | None = None
    seeds: tuple[float, ...] = ()
    failed_seeds: int = 0
    reported: float | None = None
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Strips(Plot):
    """Values along one axis, a row each: arms with their seeds, or effects with their intervals."""

    rows: tuple[Strip, ...]
    centre_means: str = ""
    reference: tuple[float, str] | None = None
    """A line across the rows, and its label."""
    reported_sign: float | None = None
    """Shades the side of zero that the paper reports."""

    @property
    def height(self) -> int:
        return 104 + 44 * len(self.rows)


@dataclass(frozen=True)
class Curve:
    label: str
    points: tuple[tuple[float, tuple[float, ...]], ...]
    """For each place along the axis, the value of each seed."""
    failed: bool = False


@dataclass(frozen=True, kw_only=True)
class Curves(Plot):
    along: str
    curves: tuple[Curve, ...]

    @property
    def height(self) -> int:
        return 250 + 18 * ((len(self.curves) + 1) // 2)


@dataclass(frozen=True, kw_only=True)
class HeatMap(Plot):
    along: str
    columns: tuple[float, ...]
    rows: tuple[tuple[str, tuple[float | None, ...]], ...]

    @property
    def height(self) -> int:
        return 130 + 22 * len(self.rows)
