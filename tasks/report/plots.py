"""What a plot shows, as plain data. `drawing` turns it into a picture."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass

from tasks.report.labels import SMALL_TEXT_SIZE, Legend, extra_height, text_width, wrapped

# In CSS pixels. Narrow enough to stay legible on a phone.
WIDTH = 400
MARGIN = 14
ROOM = WIDTH - 2 * MARGIN
HEAT_MAP_LEFT = 150


@dataclass(frozen=True, kw_only=True)
class Plot(ABC):
    """Base class of the plots: the title, caption and labels that each one has."""

    title: str
    scale: str
    """The scale and dataset of the numbers. Drawn in the image, so that a copy keeps it."""
    caption: str
    axis: str
    """The label of the value axis."""

    @property
    def scale_label(self) -> str:
        return wrapped(self.scale, ROOM)

    @property
    def above(self) -> int:
        """The height above the axes, in pixels."""
        return 26 + extra_height(self.scale_label)

    @property
    @abstractmethod
    def below(self) -> int:
        """The height below the axes, for their labels and the legend."""

    @property
    @abstractmethod
    def axes_height(self) -> int: ...

    @property
    def size(self) -> tuple[int, int]:
        return WIDTH, self.above + self.axes_height + self.below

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

    @property
    def wrapped_label(self) -> str:
        """It shares its line with the note."""
        return wrapped(self.label, max(ROOM - text_width(self.note, SMALL_TEXT_SIZE) - 8, ROOM / 3))


@dataclass(frozen=True, kw_only=True)
class Strips(Plot):
    """Values along one axis, a row each: arms with their seeds, or effects with their intervals."""

    rows: tuple[Strip, ...]
    centre_label: str = ""
    reference: tuple[float, str] | None = None
    """A line across the rows, and its label."""
    reported_sign: float | None = None
    """Shades the side of zero that the paper reports."""
    second_hand: bool = False
    """Whether the reported figures were copied from a source other than their paper."""

    @property
    def reported_label(self) -> str:
        direction = " direction" if self.reported_sign else ""
        return f"reported{direction}{' (second-hand)' if self.second_hand else ''}"

    @property
    def legend(self) -> Legend:
        drawn = {
            "seed": any(it.seeds for it in self.rows),
            self.centre_label: any(it.centre is not None for it in self.rows),
            self.reported_label: self.reported_sign
            or any(it.reported is not None for it in self.rows),
            self.reference[1] if self.reference else "": True,
        }
        return Legend.of([label for label, is_drawn in drawn.items() if is_drawn], ROOM)

    @property
    def axis_label(self) -> str:
        return wrapped(self.axis, ROOM)

    @property
    def below(self) -> int:
        return 48 + extra_height(self.axis_label) + self.legend.height

    @property
    def row_heights(self) -> list[int]:
        return [44 + extra_height(it.wrapped_label) for it in self.rows]

    @property
    def axes_height(self) -> int:
        return 12 + sum(self.row_heights)


@dataclass(frozen=True)
class Curve:
    """One line of a `Curves` plot. `failed` marks a line made of seeds that failed to train."""

    label: str
    points: tuple[tuple[float, tuple[float, ...]], ...]
    """For each place along the axis, the value of each seed."""
    failed: bool = False

    @property
    def legend_label(self) -> str:
        return f"{self.label} (failed seeds)" if self.failed else self.label


@dataclass(frozen=True, kw_only=True)
class Curves(Plot):
    """A line plot with the mean and range of seeds. `along` labels the horizontal axis."""

    along: str
    curves: tuple[Curve, ...]

    @property
    def legend(self) -> Legend:
        return Legend.of([it.legend_label for it in self.curves], ROOM)

    @property
    def along_label(self) -> str:
        return wrapped(self.along, ROOM * 0.7)

    @property
    def below(self) -> int:
        return 48 + extra_height(self.along_label) + self.legend.height

    @property
    def axes_height(self) -> int:
        return 176


@dataclass(frozen=True, kw_only=True)
class HeatMap(Plot):
    """A grid of values with labelled rows. `along` labels the horizontal axis."""

    along: str
    columns: tuple[float, ...]
    rows: tuple[tuple[str, tuple[float | None, ...]], ...]

    @property
    def row_labels(self) -> list[str]:
        return [wrapped(label, HEAT_MAP_LEFT - MARGIN, SMALL_TEXT_SIZE) for label, _ in self.rows]

    @property
    def below(self) -> int:
        return 96

    @property
    def axes_height(self) -> int:
        return 8 + (22 + extra_height(*self.row_labels)) * len(self.rows)
