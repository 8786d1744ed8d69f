"""Decides which plots and maps a report has, and in which order. It computes no findings."""

import math
from collections import Counter, defaultdict
from itertools import pairwise

import studies
import times
from cells import Json, Sweep
from looks import Palette
from panels import Panel, Section

EVERYDAY_VALUES = {"k": 40, "p": 0.9}


class NoSuchPlotError(Exception):
    pass


def varied_axes(sweep: Sweep) -> list[str]:
    """Those with several values within one job."""
    values = defaultdict(set)
    for cell in sweep.cells:
        for key, value in cell.place.items():
            values[key, cell.place["job"]].add(value)
    varied = {key for (key, _), seen in values.items() if len(seen) > 1}
    return [key for key in sweep.axes if key in varied]


def check_x(sweeps: list[Sweep], palette: Palette, x: str | None) -> None:
    if x and not any(times.against(sweep, x, palette).panels for sweep in sweeps):
        raise NoSuchPlotError(f"--plot-x: no task was timed at several values of {x}")


def default_xs(sweep: Sweep, varied: list[str]) -> list[str]:
    """A setting that was varied is what the sweep is about. Without k or p, any axis will do."""
    numeric = [key for key in varied if sweep.axes[key]["is_numeric"]]
    along = [key for key in ("k", "p") if times.chief_series(sweep, key)]
    if sweep.findings["study"]:
        return along
    return [*along, *(key for key in numeric if key in sweep.settings)] if along else numeric


def plan_sections(sweep: Sweep, palette: Palette, x: str | None) -> list[Section]:
    """Each panel has a name of its own, and the first section is the most telling."""
    study = sweep.findings["study"]
    varied = varied_axes(sweep)
    sections = []
    if study:
        keys = sorted(studies.studied_axes(study), key=lambda k: (k != x, k not in sweep.settings))
        sections = [studies.thresholds_against(sweep, key) for key in keys]
        sections.append(studies.speed_ups(sweep))
    xs = dict.fromkeys([*([x] if x else []), *default_xs(sweep, varied)])
    against = [times.against(sweep, key, palette) for key in xs]
    leads = bool(x and study and x not in keys)
    sections = [*against[:leads], *sections, *against[leads:], times.heat_maps(sweep, palette)]
    if not study:
        sections.append(times.published_curve(sweep))
        plotted = {"job", "vocab", "k", "p", *sweep.settings}
        keys = sorted((key for key in varied if key not in plotted), key=lambda key: key != "dist")
        sections += [times.effect_of(sweep, key, palette) for key in keys]

    seen: Counter[str] = Counter()

    def numbered(name: str) -> str:
        seen[name] += 1
        return f"{name}-{seen[name]}" if name and seen[name] > 1 else name

    shown = [panel for section in sections for panel in section.panels]
    for panel in shown + [panel for section in sections for panel in section.spares]:
        panel.name, panel.short_name = numbered(panel.name), numbered(panel.short_name)
    return [section for section in sections if section.panels]


def find_panel(sweep: Sweep, palette: Palette, name: str, x: str | None) -> Panel:
    """The first for an empty name. A name from a page made with any --plot-x is found."""
    sections = plan_sections(sweep, palette, x)
    shown = [p for s in sections for p in sorted(s.panels, key=lambda p: p.unusualness)]
    if shown and not name:
        return shown[0]
    for key in [x, *(key for key in varied_axes(sweep) if sweep.axes[key]["is_numeric"])]:
        for section in plan_sections(sweep, palette, key):
            for panel in section.panels + section.spares:
                if name in (panel.name, panel.short_name):
                    return panel
    names = ", ".join(panel.name for panel in shown)
    if not names:
        raise NoSuchPlotError("these results vary no axis, so there is nothing to plot")
    raise NoSuchPlotError(f"no plot '{name}' in this sweep; it has {names}")


def plan_maps(sweep: Sweep) -> list[Json]:
    """For each job and kind of row: the winner at each k or p (rows) and vocabulary (columns)."""
    main = [s for s in sweep.findings["series"] if s["is_main"] and s["axis"]]
    maps = []
    for place, group in sweep.group((sweep.place_of(s, ["vocab"]), s) for s in main):
        columns = [{winner["value"]: winner for winner in s["winners"]} for s in group]
        values = sorted({value for column in columns for value in column})
        maps.append(
            {
                "title": sweep.describe(place),
                "axis": group[0]["axis"],
                "vocabs": [series["vocab"] for series in group],
                "rows": [(value, [column.get(value) for column in columns]) for value in values],
            }
        )
    return maps


def plan_highlights(sweep: Sweep) -> list[tuple[Json, Json]]:
    """The series and winner nearest to everyday top-k and top-p, in an engine if possible."""
    highlights = []
    for axis, usual in EVERYDAY_VALUES.items():
        along = [
            series
            for series in sweep.findings["series"]
            if series["axis"] == axis and series["winners"]
            if series["is_main"] or series["cache"] == "engine"
        ]
        if along:
            series = min(along, key=lambda s: (s["cache"] != "engine", times.unusualness(s)))
            distances = [abs(winner["value"] - usual) for winner in series["winners"]]
            highlights.append((series, series["winners"][distances.index(min(distances))]))
    return highlights


def plan_bar(series: Json) -> list[tuple[str, float]]:
    """Each advised kernel, with the width of its range on the axis of the plots."""
    ends = [series["winners"][0]["value"], *(each["up_to"] for each in series["ranges"])]
    places = [-math.log(1.000001 - x) if series["axis"] == "p" else math.log(x) for x in ends]
    widths = [round(100 * max(high - low, 0.01)) for low, high in pairwise(places)]
    return [(each["kernel"], width) for each, width in zip(series["ranges"], widths, strict=True)]
