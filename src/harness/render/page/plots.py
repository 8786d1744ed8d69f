"""Draws one panel with matplotlib."""

import io
import textwrap
from typing import Any

import matplotlib
from cells import Json, time_text, value_text
from looks import GRID, INK, MUTED
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator
from panels import TIME_LABEL, Curve, Curves, Dots, HeatMap, Panel

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a "$" in a file's name is text
    "svg.hashsalt": "topkp",
    "pdf.fonttype": 42,  # which journals ask for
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
NO_STAMPS: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
}
ROUND_PS = [0.1, 0.3, 0.5, 0.8, 0.9, 0.95, 0.99, 0.999]
MOST_TICKS = 9
DARKEST_SLOW_DOWN = 8


def shortened(label: str, most: int = 24) -> str:
    return label if len(label) <= most else f"{label[: most // 2 - 1]}…{label[-most // 2 :]}"


def answers(curve: Curve) -> dict[Any, Json]:
    return {x: estimate for x, estimate in curve.points.items() if estimate}


def ends_and_middles(estimates: list[Json]) -> list[list[float]]:
    return [[estimate[key] for estimate in estimates] for key in ("low", "value", "high")]


def label_log_axis(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    steps = (1,) if high / low > 300 else (1, 2, 5) if high / low > 10 else (1, 1.5, 2, 3, 5, 7)
    if high / low > 2:
        axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    else:
        axis.set_major_locator(MaxNLocator(5))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.6g}"))


def label_values(axis: Axis, values: list[float]) -> None:
    axis.set_major_locator(FixedLocator(values[:: len(values) // MOST_TICKS + 1]))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: value_text(value)))


def label_p_axis(axis: Axis, low: float, high: float) -> None:
    within = [p for p in ROUND_PS if low <= p <= high]
    label_values(axis, within if len(within) > 1 else [round(low, 4), round(high, 4)])


def label_x(axes: Axes, x: Json, values: list[Any]) -> None:
    axes.set_xlabel(x["title"])
    if not x["is_numeric"]:
        labels = [shortened(value_text(value)) for value in values]
        slant: Json = {"rotation": 40, "ha": "right"} if len("".join(labels)) > 44 else {}
        axes.set_xticks(range(len(values)), labels, **slant)
        axes.set_xlim(-0.5, len(values) - 0.5)
    elif x["key"] == "k":
        axes.set_xscale("log")
        label_log_axis(axes.xaxis)
    elif x["key"] == "p" and values[0] > 0 and values[-1] < 1:
        axes.set_xscale("logit")  # spreads out 0.9, 0.95 and 0.99
        label_p_axis(axes.xaxis, values[0], values[-1])
    else:
        if values[0] > 0 and values[-1] >= 8 * values[0]:
            axes.set_xscale("log")
        label_values(axes.xaxis, values)


def label_y(axes: Axes, panel: Curves) -> None:
    axes.set_ylabel(shortened(panel.y_label, 32) + " (log scale)" * (panel.y_scale == "log"))
    if panel.y_scale == "log":
        label_log_axis(axes.yaxis)
    elif panel.y_scale == "logit":
        label_p_axis(axes.yaxis, *axes.get_ylim())
    else:
        axes.set_ylim(bottom=0)


def note(axes: Axes, text: str, at: tuple[float, float], **placing: Any) -> None:
    axes.annotate(text, at, textcoords="offset points", fontsize="small", va="top", **placing)


def draw_curve(axes: Axes, panel: Curves, curve: Curve, places: dict[Any, float]) -> None:
    known = sorted(answers(curve), key=places.__getitem__)
    xs = [places[x] for x in known]
    low, middle, high = ends_and_middles([answers(curve)[x] for x in known])
    look = curve.look
    if panel.has_bars:
        axes.vlines(xs, low, high, color=look.colour)
    else:
        alpha = 0.07 if panel.is_wide else 0.2
        axes.fill_between(xs, low, high, color=look.colour, alpha=alpha, linewidth=0)
    axes.plot(
        xs,
        middle,
        color=look.colour,
        marker=look.marker,
        linestyle=look.line if panel.x["is_numeric"] else "none",
        label=curve.name,
        zorder=3 if curve.name == "auto" else 2,
    )
    for x in curve.points.keys() - known:
        axes.update_datalim([(places[x], 1)], updatey=False)
        below = (0, -10 * panel.curves.index(curve))
        where = ("data", "axes fraction")
        note(axes, "none", (places[x], 1), xycoords=where, xytext=below, ha="center", c=look.colour)


def draw_curves(axes: Axes, panel: Curves) -> None:
    values = list(dict.fromkeys(x for curve in panel.curves for x in curve.points))
    if panel.x["is_numeric"]:
        values.sort()
    axes.set_yscale(panel.y_scale)
    for index, curve in enumerate(panel.curves):
        aside = 0.5 * ((index + 0.5) / len(panel.curves) - 0.5)  # so that bars do not overlap
        places = {x: x if panel.x["is_numeric"] else i + aside for i, x in enumerate(values)}
        draw_curve(axes, panel, curve, places)
    for low, high in panel.spans:
        axes.axvspan(low, high, color=INK, alpha=0.07, lw=0)
    if panel.level:
        level, label = panel.level
        axes.axhline(level, color=MUTED, linewidth=1)
        where = ("axes fraction", "data")
        side = panel.level_side
        at = (side == "right", level)
        note(axes, label, at, xycoords=where, xytext=(0, -3), ha=side, c=MUTED)
    axes.margins(y=0.08)
    label_x(axes, panel.x, values)
    label_y(axes, panel)


def draw_dots(axes: Axes, panel: Dots) -> None:
    best: dict[int, float] = {}
    for curve in panel.curves:
        rows = [panel.labels.index(label) for label in answers(curve)]
        low, middle, high = ends_and_middles(list(answers(curve).values()))
        best |= {row: min(t, best.get(row, t)) for row, t in zip(rows, middle, strict=True)}
        look = curve.look
        axes.hlines(rows, low, high, color=look.colour, alpha=0.5)
        axes.plot(
            middle,
            rows,
            linestyle="none",
            color=look.colour,
            marker=look.marker or "|",
            markersize=6 if look.marker else 12,
            markeredgewidth=0 if look.marker else 1.5,
            label=curve.name,
        )
    axes.set_yticks(range(len(panel.labels)), list(map(shortened, panel.labels)), color=INK)
    axes.set_ylim(len(panel.labels) - 0.4, -0.6)
    bests = [f"{time_text(time)} µs" for time in best.values()]
    axes.secondary_yaxis("right").set_yticks(list(best), bests)
    least, most = axes.dataLim.intervalx
    if most > 8 * least:
        axes.set_xscale("log")
        axes.set_xlabel(f"{TIME_LABEL} (log scale)")
        label_log_axis(axes.xaxis)
    else:  # from zero, so that a small difference looks small
        axes.set_xlim(0, 1.08 * most)
        axes.set_xlabel(TIME_LABEL)


def draw_heat_map(axes: Axes, panel: HeatMap) -> None:
    times = [[each["value"] for each in answers(curve).values()] for curve in panel.curves]
    least = [min(column) for column in zip(*times, strict=True)]
    shades = [[time / best for time, best in zip(row, least, strict=True)] for row in times]
    norm = LogNorm(1, DARKEST_SLOW_DOWN)
    axes.pcolormesh(shades, cmap="YlOrBr", norm=norm, edgecolors="white", linewidth=1)
    for y, row in enumerate(times):
        for x, time in enumerate(row):
            ink = "white" if norm(shades[y][x]) > 0.6 else INK
            weight = "bold" if time == least[x] else "normal"
            centred: Json = {"ha": "center", "va": "center", "fontsize": "small"}
            axes.text(x + 0.5, y + 0.5, time_text(time), color=ink, weight=weight, **centred)
    columns = list(map(value_text, panel.curves[0].points))
    axes.set_xticks([x + 0.5 for x in range(len(columns))], columns)
    names = [shortened(curve.name, 44) for curve in panel.curves]
    axes.set_yticks([y + 0.5 for y in range(len(names))], names, color=INK)
    axes.invert_yaxis()
    axes.set_xlabel(panel.x["title"])
    axes.grid(visible=False)


def draw_panel(panel: Panel, width: float, margin: float) -> Figure:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    height = 4.4 if panel.is_wide else 3.3
    if isinstance(panel, Curves):
        draw_curves(axes, panel)
    elif isinstance(panel, Dots):
        draw_dots(axes, panel)
        height = 0.7 + 0.24 * len(panel.labels)
    elif isinstance(panel, HeatMap):
        draw_heat_map(axes, panel)
        height = 0.7 + 0.24 * len(panel.curves)
    figure.set_size_inches(7.6 if panel.is_wide else width, height + margin)
    return figure


def save(figure: Figure, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=200, metadata=NO_STAMPS.get(kind), **options)
    return file.getvalue()


def draw_for_page(panel: Panel) -> bytes:
    """An SVG whose title and legend the page supplies."""
    with matplotlib.rc_context(STYLE | {"svg.fonttype": "none"}):
        return save(draw_panel(panel, 4.9, 0), "svg")


def draw_alone(panel: Panel, findings: Json, kind: str) -> bytes:
    """A file that explains itself, and needs no fonts."""
    with matplotlib.rc_context(STYLE):
        figure = draw_panel(panel, 6.4, 1.1)
        axes = figure.axes[0]
        study = findings["study"]
        contest = f"{study['first']} and {study['second']}; " if study else ""
        machine = f"{findings['machine']['cpu']}, {findings['best_isa']}"
        about = textwrap.fill(f"{contest}{panel.title}; {machine}", 90)
        figure.suptitle(panel.subject, x=0.01, ha="left", fontweight="bold")
        axes.set_title(about, loc="left", fontsize="medium", color=MUTED)
        if panel.legend:  # beside the figure, which grows to hold it
            figure.legend(loc="upper left", bbox_to_anchor=(1, 0.88))
        return save(figure, kind, bbox_inches="tight")
