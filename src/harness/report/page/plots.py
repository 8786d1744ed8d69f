"""Draws one panel with matplotlib."""

import io
from typing import Any

import matplotlib
from layout import Panel, time_text, value_text
from looks import GRID, INK, MUTED, Json, Look, Palette
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, NullLocator

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a "$" in a file's name is text
    "svg.hashsalt": "topkp",
    "font.size": 9.5,
    "font.sans-serif": ["Helvetica Neue", "Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.edgecolor": GRID,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "legend.frameon": False,
}
TIME_LABEL = "µs a row (log scale)"
LIMITS = {"read": "reading the row", "exp": "one exp pass", "copy": "copying the row"}


def label_log_axis(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    steps = (1,) if high / low > 100 else (1, 2, 5) if high / low > 4 else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.6g}"))


def label_value_axis(axes: Axes, name: str, values: list[float]) -> None:
    axes.set_xlabel(name)
    if name == "k":
        axes.set_xscale("log")
        label_log_axis(axes.xaxis)
        return
    if values[0] > 0 and values[-1] < 1:
        axes.set_xscale("logit")  # spreads out 0.9, 0.95 and 0.99
    axes.xaxis.set_major_locator(FixedLocator(values[:: len(values) // 9 + 1]))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: value_text(value)))


def draw_band(
    axes: Axes, values: list[float], estimates: list[Json], look: Look, name: str
) -> None:
    low, middle, high = ([e[key] for e in estimates] for key in ("low", "value", "high"))
    axes.fill_between(values, low, high, color=look.colour, alpha=0.2, linewidth=0)
    axes.plot(
        values,
        middle,
        color=look.colour,
        marker=look.marker,
        linestyle=look.line,
        label=name,
        zorder=3 if name == "auto" else 2,
    )


def in_palette_order(series: Json, palette: Palette) -> list[Json]:
    return sorted(series["lines"], key=lambda line: list(palette).index(line["name"]))


def draw_curves(axes: Axes, series: Json, palette: Palette) -> None:
    all_values: set[float] = set()
    for line in in_palette_order(series, palette):
        values = [point["value"] for point in line["points"]]
        times = [point["time"] for point in line["points"]]
        draw_band(axes, values, times, palette[line["name"]], line["name"])
        all_values |= set(values)
    for crossing in series["crossovers"]:
        if crossing["between_leaders"]:
            axes.axvspan(crossing["tie_low"], crossing["tie_high"], color=INK, alpha=0.07, lw=0)
    axes.set_yscale("log")
    if limit := series["limit"]:
        axes.axhline(limit["time"], color=MUTED, linewidth=1)
        axes.annotate(
            f"the limit: {LIMITS.get(limit['name'], limit['name'])}",
            (1, limit["time"]),
            xycoords=("axes fraction", "data"),
            xytext=(0, -3),
            textcoords="offset points",
            ha="right",
            va="top",
            color=MUTED,
            fontsize="small",
        )
        low, high = axes.get_ylim()
        axes.set_ylim(min(low, limit["time"] * (low / high) ** 0.08), high)
    axes.set_ylabel(TIME_LABEL)
    label_log_axis(axes.yaxis)
    label_value_axis(axes, series["axis"], sorted(all_values))


def draw_published(axes: Axes, published: Json) -> None:
    curve = published["curve"]
    values = [point["value"] for point in curve]
    draw_band(axes, values, [point["speedup"] for point in curve], Look(INK, "o"), "measured here")
    known = [point for point in curve if point["published"]]
    axes.plot(
        [point["value"] for point in known],
        [point["published"] for point in known],
        color=MUTED,
        marker="s",
        markerfacecolor="white",
        linestyle="dashed",
        label="published",
    )
    axes.axhline(1, color=MUTED, linewidth=1)
    axes.set_ylim(bottom=0)
    axes.set_ylabel("speed-up")
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{value:g}\N{MULTIPLICATION SIGN}")
    )
    label_value_axis(axes, "k", values)
    axes.legend(loc="upper left")


def draw_dots(axes: Axes, panel: Panel, palette: Palette) -> None:
    best: dict[int, float] = {}
    for name in (name for name in palette if name in panel.contenders):
        found = [
            (row, point["time"])
            for row, (_, series) in enumerate(panel.rows)
            for line in series["lines"]
            for point in line["points"]
            if line["name"] == name and point["value"] == panel.value
        ]
        if not found:
            continue
        rows = [row for row, _ in found]
        low, middle, high = ([time[key] for _, time in found] for key in ("low", "value", "high"))
        best |= {row: min(time["value"], best.get(row, time["value"])) for row, time in found}
        look = palette[name]
        axes.hlines(rows, low, high, color=look.colour, alpha=0.5)
        axes.plot(
            middle,
            rows,
            linestyle="none",
            color=look.colour,
            marker=look.marker or "|",
            markersize=6 if look.marker else 12,
            markeredgewidth=0 if look.marker else 1.5,
            label=name,
        )
    label_dots(axes, panel, best)


def label_dots(axes: Axes, panel: Panel, best: dict[int, float]) -> None:
    labels = [
        label if len(label) <= 24 else f"{label[:11]}…{label[-12:]}" for label, _ in panel.rows
    ]
    axes.set_yticks(range(len(labels)), labels, color=INK)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.secondary_yaxis("right").set_yticks(
        list(best), [f"{time_text(t)} µs" for t in best.values()]
    )
    low, high = axes.dataLim.intervalx
    if high > 8 * low:
        axes.set_xscale("log")
        axes.set_xlabel(TIME_LABEL)
        label_log_axis(axes.xaxis)
    else:  # from zero, so that a small difference looks small
        axes.set_xlim(0, 1.08 * high)
        axes.set_xlabel("µs a row")


def draw_panel(panel: Panel, palette: Palette, width: float, margin: float) -> Figure:
    height = 0.7 + 0.24 * len(panel.rows) if panel.rows else 3.3
    figure = Figure(figsize=(width, height + margin), layout="constrained")
    axes = figure.subplots()
    if panel.series:
        draw_curves(axes, panel.series, palette)
    elif panel.published:
        draw_published(axes, panel.published)
    else:
        draw_dots(axes, panel, palette)
    return figure


def save(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    stamps = {"Date": None, "Creator": None} if kind == "svg" else {}
    figure.savefig(file, format=kind, dpi=200, metadata=stamps)
    return file.getvalue()


def draw_for_page(panel: Panel, palette: Palette) -> bytes:
    """An SVG whose title and legend the page supplies."""
    with matplotlib.rc_context(STYLE | {"svg.fonttype": "none"}):
        return save(draw_panel(panel, palette, 4.9, 0), "svg")


def draw_alone(panel: Panel, sweep: Json, palette: Palette, kind: str) -> bytes:
    """A file that explains itself, and needs no fonts."""
    with matplotlib.rc_context(STYLE):
        figure = draw_panel(panel, palette, 7.6, 0.9)
        axes = figure.axes[0]
        machine = f"{sweep['machine']['cpu']}, {sweep['best_isa']}"
        axes.set_title(f"{panel.title} ({machine})", loc="left", fontweight="bold", pad=10)
        if not panel.published:
            axes.legend(loc="upper left", bbox_to_anchor=(1.15 if panel.rows else 1.01, 1))
        return save(figure, kind)
