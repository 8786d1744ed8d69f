"""Picks and groups the times that each plot of a sweep shows."""

import math
from collections import Counter, defaultdict
from typing import Any

from cells import Cell, Json, Place, Sweep, value_text
from looks import INK, MUTED, Look, Palette, ramp
from panels import Curve, Curves, Dots, HeatMap, Panel, Section

LIMITS = {"read": "reading the row", "exp": "one exp pass", "copy": "copying the row"}
BANDS = "Lower is faster. A line is the median, and its band the 95% interval."
USUAL_VOCAB = 128_256
MOST_SERIES = 12
MOST_MULTIPLES = 6
MOST_DOTS = 4
MOST_LINES = 16
MOST_SETTINGS = 128  # in one plot


def values_of(series: Json) -> set[float]:
    return {point["value"] for line in series["lines"] for point in line["points"]}


def unusualness(series: Json) -> tuple[bool, bool, bool, float]:
    return (
        series["job"] not in ("top-k", "top-p"),
        bool(series["setting"]),
        series["dist"] != "model",
        abs(series["vocab"] - USUAL_VOCAB),
    )


def curves_of(sweep: Sweep, lines: list[Json], palette: Palette) -> list[Curve]:
    """Where a contender has several settings, each is named, the usual one too."""
    order = {name: index for index, name in enumerate(palette)}
    seen = defaultdict(set)
    for line in lines:
        for key, value in sweep.place_of(line).items():
            seen[line["contender"], key].add(value)
    curves = []
    for line in sorted(lines, key=lambda line: order[line["name"]]):
        place = sweep.place_of(line)
        varied = [key for key in place if len(seen[line["contender"], key]) > 1]
        name = sweep.describe(place, always=["contender", *varied])
        points = {point["value"]: point["time"] for point in line["points"]}
        curves.append(Curve(name, palette[line["name"]], points))
    return curves


def chief_series(sweep: Sweep, key: str) -> list[Json]:
    along = [s for s in sweep.findings["series"] if s["axis"] == key and len(values_of(s)) > 1]
    return sorted([s for s in along if s["is_main"]] or along, key=unusualness)[:MOST_SERIES]


def series_panel(sweep: Sweep, series: Json, palette: Palette) -> Panel:
    lines = series["lines"]
    if len(lines) > MOST_LINES:  # the heat map has the rest
        kept = {line["contender"] for line in series["lines"]}
        kept |= {winner["kernel"] for winner in series["winners"]}
        kept |= {best["best"]["name"] for best in sweep.findings["best_settings"]}
        lines = [line for line in lines if line["name"] in kept]
    has_settings = any(line["name"] != line["contender"] for line in series["lines"])
    limit = None if has_settings else series["limit"]  # it would squeeze close lines together
    return Curves(
        subject=f"Time against {series['axis']}",
        title=sweep.describe(sweep.place_of(series)),
        short_name=f"{series['job']}-{series['vocab']}",
        unusualness=unusualness(series),
        curves=curves_of(sweep, lines, palette),
        x=sweep.axes[series["axis"]],
        level=(limit["time"], f"the limit: {LIMITS[limit['name']]}") if limit else None,
        spans=[(c["tie_low"], c["tie_high"]) for c in series["crossovers"] if c["between_leaders"]],
    )


def along_series(sweep: Sweep, key: str, palette: Palette) -> Section:
    by_vocab = sorted(chief_series(sweep, key), key=lambda series: series["vocab"])
    panels = [series_panel(sweep, series, palette) for series in by_vocab]
    has_ties = any(isinstance(panel, Curves) and panel.spans for panel in panels)
    return Section(key, panels, BANDS + " A grey column is where two leaders tie." * has_ties)


def evenly_spread(items: list[Any], most: int) -> list[Any]:
    if len(items) <= most:
        return items
    return [items[round(i * (len(items) - 1) / (most - 1))] for i in range(most)]


def line_looks(sweep: Sweep, key: str, palette: Palette) -> tuple[dict[str, str], Palette]:
    """What each line is called once `key` is on the x axis, and the looks of those names."""
    if key not in sweep.settings:
        return {name: name for name in palette}, palette
    lines = {cell.line["name"]: sweep.place_of(cell.line, [key]) for cell in sweep.cells}
    ordered = sorted(lines, key=lambda name: sweep.rank(lines[name]))
    varied = [k for k in sweep.settings if len({p[k] for p in lines.values() if k in p}) > 1]
    names = {name: sweep.describe(lines[name], always=["contender", *varied]) for name in ordered}
    return names, ramp(list(dict.fromkeys(names.values())))


def against(sweep: Sweep, key: str, palette: Palette) -> Section:
    """Time against any numeric axis, with a panel for each of a few places on the others."""
    if key in ("k", "p") and chief_series(sweep, key):
        return along_series(sweep, key, palette)
    names, looks = line_looks(sweep, key, palette)
    others = [key, *sweep.settings]
    panels: list[tuple[int, Json, Panel]] = []
    for place, cells in sweep.group((sweep.place_of(c.place, others), c) for c in sweep.cells):
        xs = sorted({cell.place[key] for cell in cells if key in cell.place})
        points: dict[str, dict[Any, Json | None]] = defaultdict(dict)
        for cell in cells:  # a contender without this setting is a level line
            at = [cell.place[key]] if key in cell.place else xs
            points[names[cell.line["name"]]] |= dict.fromkeys(at, cell.time)
        panel = Curves(
            subject=f"Time against {sweep.axes[key]['title']}",
            title=sweep.describe(place),
            curves=[Curve(n, look, points[n]) for n, look in looks.items() if n in points],
            x=sweep.axes[key],
        )
        panels.append((len(xs), cells[0].series, panel))
    longest = max((count for count, _, _ in panels), default=0)
    panels.sort(key=lambda each: unusualness(each[1]))
    full = [panel for count, _, panel in panels if count > max(1, longest / 2)]
    shown = evenly_spread(full, MOST_MULTIPLES)
    return Section(f"against-{key}", shown, BANDS, [panel for panel in full if panel not in shown])


def log_total(curve: Curve) -> float:
    return sum(math.log(time["value"]) for time in curve.points.values() if time)


def heat_maps(sweep: Sweep, palette: Palette) -> Section:
    """For the series in which a contender has several settings."""
    panels: list[Panel] = []
    for series in (series for key in ("k", "p") for series in chief_series(sweep, key)):
        counts = Counter(line["contender"] for line in series["lines"])
        if max(counts.values()) < 3:
            continue
        curves = curves_of(sweep, series["lines"], palette)
        shared = set.intersection(*(set(curve.points) for curve in curves))
        xs = evenly_spread(sorted(shared), 9)
        for curve in curves:
            curve.points = {x: curve.points[x] for x in xs}
        if xs:
            title = sweep.describe(sweep.place_of(series))
            if len(curves) > MOST_SETTINGS:
                title += f", the fastest {MOST_SETTINGS} settings"
                cut = sorted(map(log_total, curves))[MOST_SETTINGS - 1]
                curves = [curve for curve in curves if log_total(curve) <= cut][:MOST_SETTINGS]
            x = sweep.axes[series["axis"]]
            panels.append(HeatMap(subject="Time by setting", title=title, curves=curves, x=x))
    hint = "The figures are µs a row. The paler a cell, the nearer to the fastest in its column."
    return Section("heat-maps", panels, hint)


def published_curve(sweep: Sweep) -> Section:
    curve = (sweep.findings["published"] or {"curve": []})["curve"]
    known = {
        point["value"]: dict.fromkeys(("low", "value", "high"), point["published"])
        for point in curve
        if point["published"]
    }
    panel = Curves(
        subject="Speed-up against k",
        title="llama_bucket over llama_heap, 32,000 logits, normal rows",
        name="speed-up-beside-published",
        short_name="published",
        curves=[
            Curve("measured here", Look(INK, "o"), {p["value"]: p["speedup"] for p in curve}),
            Curve("published", Look(MUTED, "s", "dashed"), dict(known)),
        ],
        x=sweep.axes["k"],
        y_label="speed-up",
        y_scale="linear",
        level=(1, ""),
    )
    return Section("published", [panel] if len(curve) > 1 else [], "")


def dots_panel(
    sweep: Sweep, key: str, place: Place, cells: list[Cell], palette: Palette
) -> Dots | None:
    """A row for each value of the axis. Real rows keep their own vocabulary, and say so."""
    tasks = sorted({id(cell.series): cell.series for cell in cells}.values(), key=unusualness)
    vocab = Counter(series["vocab"] for series in tasks).most_common(1)[0][0]
    nearest = {s[key]: s for s in sorted(tasks, key=lambda s: -abs(s["vocab"] - vocab))}
    rows = sorted(nearest.values(), key=lambda s: (s["vocab"] != vocab, sweep.rank({key: s[key]})))
    labels = {
        id(s): value_text(s[key]) + f" ({s['vocab']:,})" * (s["vocab"] != vocab) for s in rows
    }
    points: dict[str, dict[Any, Json | None]] = defaultdict(dict)
    for cell in cells:
        if id(cell.series) in labels:
            points[cell.line["name"]][labels[id(cell.series)]] = cell.time
    curves = [Curve(n, look, points[n]) for n, look in palette.items() if len(points[n]) > 1]
    along = tasks[0]["axis"]
    panel = Dots(
        subject=f"Time by {sweep.axes[key]['title']}",
        title=sweep.describe(sweep.place_of(place | {"vocab": vocab})),
        short_name=f"{key}-{place['job']}" + (f"-{place[along]:g}" if along else ""),
        curves=curves,
        labels=list(labels.values()),
    )
    return panel if curves else None


def effect_of(sweep: Sweep, key: str, palette: Palette) -> Section:
    """The fullest few panels, taking each job's first two before any job's third."""
    free = [key, *sweep.settings, *(["vocab"] if key == "dist" else [])]
    has_winners = any(series["winners"] for series in sweep.findings["series"])
    cells = (cell for cell in sweep.cells if cell.series["winners"] or not has_winners)
    seen: Counter[str] = Counter()
    ranked = []
    for place, group in sweep.group((sweep.place_of(c.place, free), c) for c in cells):
        if panel := dots_panel(sweep, key, place, group, palette):
            oddest = max(unusualness(cell.series) for cell in group)
            ranked.append(((-len(panel.labels), seen[place["job"]] // 2, oddest), panel))
            seen[place["job"]] += 1
    spares: list[Panel] = [p for _, p in sorted(ranked, key=lambda each: each[0])[MOST_DOTS:]]
    hint = "Further left is faster. The figure at the right of each line is its best time."
    return Section(key, [panel for _, panel in ranked if panel not in spares], hint, spares)
