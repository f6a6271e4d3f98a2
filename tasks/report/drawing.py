"""Draws plots as SVG with matplotlib. Markers and line styles keep them readable in grey."""

import io
import math
import threading
import warnings
from itertools import accumulate, cycle
from statistics import fmean

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tasks.report.labels import (
    SMALL_TEXT_SIZE,
    TEXT_SIZE,
    Legend,
    extra_height,
    text_width,
    wrapped,
)
from tasks.report.plots import HEAT_MAP_LEFT, MARGIN, ROOM, Curves, HeatMap, Plot, Strips

INK, SOFT, RULE, FAILED = "#1b2128", "#58636f", "#dde2e7", "#b3261e"
_SERIES = ("#1f5fbf", "#b85c00", "#00795f", "#9c3a94", "#6b6400", "#00748f")
_MARKERS = "os^Dv<>P"
_DARK_SERIES = ("#7db2ff", "#ffab5e", "#4fd1ad", "#e796df", "#d6cd58", "#5ccbe8")
_DARK_COLOURS = {INK: "#e4e8ec", SOFT: "#9ba6b2", RULE: "#333c46", FAILED: "#ff9c94"} | dict(
    zip(_SERIES, _DARK_SERIES, strict=True)
)
_DARK_MODE = "<style>@media (prefers-color-scheme: dark) {{{}}}</style>".format(
    "".join(
        f'[style*="{paint}: {light}"]{{{paint}:{dark}!important}}'
        for light, dark in _DARK_COLOURS.items()
        for paint in ("fill", "stroke")
    )
)
_STYLE = {
    # Keep labels as SVG text, so that the browser renders any script, and a $ starts no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "remeasure",
    "font.size": TEXT_SIZE,
    "font.sans-serif": ["Arial", "Helvetica", "DejaVu Sans"],
    "text.color": INK,
    "axes.labelcolor": SOFT,
    "xtick.color": SOFT,
    "ytick.color": SOFT,
    "axes.edgecolor": SOFT,
    "grid.color": RULE,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": SMALL_TEXT_SIZE,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.4,
}
_POINTS_PER_INCH = 72
_MOST_MARKERS = 10
# matplotlib's settings are global.
_DRAWING_LOCK = threading.Lock()


def draw(plot: Plot) -> str:
    with _DRAWING_LOCK, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        width, height = plot.size
        figure = Figure((width / _POINTS_PER_INCH, height / _POINTS_PER_INCH))
        figure.text(0.005, 1 - 3 / height, plot.scale_label, va="top", color=SOFT, style="italic")
        axes = figure.add_axes((0, 0, 1, 1))
        if isinstance(plot, Strips):
            _strips(axes, plot)
        elif isinstance(plot, Curves):
            _curves(axes, plot)
        elif isinstance(plot, HeatMap):
            _heat_map(axes, plot)
        picture = io.StringIO()
        figure.savefig(picture, format="svg", transparent=True, metadata={"Date": None})
    return picture.getvalue().replace("</svg>", f"{_DARK_MODE}</svg>")


def _place(axes: Axes, plot: Plot, left: float) -> None:
    """Give the axes fixed margins in pixels. Automatic layout would take longer than drawing."""
    width, height = plot.size
    across = width - left - MARGIN
    axes.set_position(
        (left / width, plot.below / height, across / width, plot.axes_height / height)
    )


def _tick_labels(axis: Axis) -> list[str]:
    low, high = sorted(axis.get_view_interval())
    ticks = [it for it in axis.get_majorticklocs() if low <= it <= high]
    return axis.get_major_formatter().format_ticks(ticks)


def _space_ticks(axes: Axes, most: int, integer: bool = False) -> None:
    """Use fewer ticks along the bottom where their labels have many digits."""
    for count in range(most, 1, -1):
        locator = MaxNLocator(count, integer=integer, steps=[1, 2, 5, 10], min_n_ticks=1)
        axes.xaxis.set_major_locator(locator)
        if sum(text_width(it, TEXT_SIZE) + 12 for it in _tick_labels(axes.xaxis)) < ROOM * 0.8:
            return


def _strips(axes: Axes, plot: Strips) -> None:
    """The vertical axis is in pixels, from the top."""
    _place(axes, plot, left=MARGIN)
    beside = axes.get_yaxis_transform()
    places = [bottom - 16 for bottom in accumulate(plot.row_heights)]
    for at, row in zip(places, plot.rows, strict=True):
        axes.axhline(at, color=RULE, lw=0.8, zorder=0)
        axes.text(0, at - 8, row.wrapped_label, transform=beside, va="bottom")
        note = {"color": FAILED if row.failed_seeds else SOFT, "size": SMALL_TEXT_SIZE}
        axes.text(
            1, at - 8, wrapped(row.note, ROOM), note, transform=beside, ha="right", va="bottom"
        )
        if row.seeds:
            under = [at + 9] * len(row.seeds)
            axes.plot(row.seeds, under, "o", mfc="none", ms=6, color=_SERIES[0], label="seed")
        if row.interval:
            axes.plot(row.interval, [at, at], "-|", color=INK, lw=1.5, ms=7)
        if row.centre is not None:
            axes.plot(row.centre, at, "s", color=INK, ms=6, label=plot.centre_label)
        if row.reported is not None:
            axes.plot(row.reported, at, "D", color=_SERIES[1], ms=7, label=plot.reported_label)
    if plot.reference:
        value, label = plot.reference
        # Drawn in segments, so that the line does not cross the labels.
        heights = [it for at in places for it in (at - 7, at + 14, math.nan)]
        axes.plot([value] * len(heights), heights, color=SOFT, lw=1.2, ls="--", label=label)
    axes.margins(x=0.08)
    if plot.reported_sign:
        reach = max(map(abs, axes.get_xlim()))
        side = (0, math.copysign(reach, plot.reported_sign))
        axes.axvspan(*side, color=_SERIES[1], alpha=0.14, lw=0, label=plot.reported_label)
        axes.set_xlim(-reach, reach)
    axes.set(ylim=(plot.axes_height - 6, -6), yticks=[], xlabel=plot.axis_label)
    _space_ticks(axes, 6)
    axes.spines["left"].set_visible(False)
    if not any(row.seeds or (row.centre, row.reported) != (None, None) for row in plot.rows):
        axes.set_xticks([])
    _legend(axes, plot.legend)


def _curves(axes: Axes, plot: Curves) -> None:
    styles = zip(cycle(_SERIES), cycle(_MARKERS))
    style_of = dict(zip(dict.fromkeys(it.label for it in plot.curves), styles, strict=False))
    for curve in plot.curves:
        colour, marker = style_of[curve.label]
        places, seeds = zip(*curve.points, strict=True)
        axes.plot(
            places,
            [fmean(values) for values in seeds],
            color=colour,
            marker="x" if curve.failed else marker,
            markevery=math.ceil(len(places) / _MOST_MARKERS),
            ms=5,
            ls=":" if curve.failed else "-",
            label=curve.legend_label,
        )
        lows, highs = list(map(min, seeds)), list(map(max, seeds))
        axes.fill_between(places, lows, highs, color=colour, alpha=0.15, lw=0)
    upright = wrapped(plot.axis, plot.axes_height + 20)
    axes.set(xlabel=plot.along_label, ylabel=upright)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ticks_width = max((text_width(it, TEXT_SIZE) for it in _tick_labels(axes.yaxis)), default=0)
    _place(axes, plot, left=28 + ticks_width + extra_height(upright))
    _space_ticks(axes, 7, integer=True)
    axes.grid(axis="y")
    _legend(axes, plot.legend)


def _heat_map(axes: Axes, plot: HeatMap) -> None:
    _place(axes, plot, left=HEAT_MAP_LEFT)
    values = [[math.nan if it is None else it for it in row] for _, row in plot.rows]
    # Cividis has monotonic lightness, so it is readable in grey too.
    image = axes.imshow(values, cmap="cividis", aspect="auto", interpolation="none")
    ticks = range(0, len(plot.columns), math.ceil(len(plot.columns) / 8))
    axes.set_xticks(ticks, [f"{plot.columns[at]:g}" for at in ticks])
    axes.set_yticks(range(len(plot.rows)), plot.row_labels, size=SMALL_TEXT_SIZE)
    axes.set_xlabel(plot.along)
    place, height = axes.get_position(), plot.size[1]
    bar = axes.inset_axes(
        (place.x0, 40 / height, place.width, 9 / height), transform=axes.figure.transFigure
    )
    axes.figure.colorbar(image, bar, orientation="horizontal", label=plot.axis)


def _legend(axes: Axes, legend: Legend) -> None:
    # Handles are passed in, since matplotlib leaves out a label that starts with an underscore.
    drawn = {str(artist.get_label()): artist for artist in (*axes.lines, *axes.patches)}
    axes.figure.legend(
        [drawn[it] for it in legend.entries],
        legend.entries.values(),
        loc="lower center",
        ncols=legend.columns,
        borderaxespad=0,
        handlelength=1.6,
    )
