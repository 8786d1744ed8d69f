"""Picks and groups the findings that each plot and map shows. It computes none."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from looks import Json

SETTINGS = {
    "dist": "Distribution",
    "isa": "Instruction set",
    "dtype": "Element type",
    "cache": "Warm and cold caches",
    "batch": "Batch size",
    "threads": "Threads",
}
ORDER = ["model", "scalar", "avx2", "avx512", "neon", "float32", "float16", "bfloat16", "warm"]
USUAL_VOCAB = 128_256
USUAL_VALUES = {"k": 40, "p": 0.9, "": 1}
MOST_CURVES = 12
MOST_EFFECTS = 4


@dataclass
class Panel:
    """One plot: a series' curves, the published check, or one row of dots for each setting."""

    name: str
    title: str
    series: Json | None = None
    published: Json | None = None
    rows: list[tuple[str, Json]] = field(default_factory=list)
    value: float = 0

    @property
    def contenders(self) -> set[str]:
        """Among rows, only those that can be seen in more than one."""
        if self.series:
            return {line["name"] for line in self.series["lines"]}
        seen = Counter(line["name"] for _, series in self.rows for line in series["lines"])
        return {name for name, count in seen.items() if count > 1}


def value_text(value: float) -> str:
    return f"{value:,.0f}" if value >= 1 else f"{value:g}"


def time_text(time: float) -> str:
    return f"{time:,.{2 if time < 9.995 else 1 if time < 99.95 else 0}f}"


def rows_text(series: Json) -> str:
    return ", ".join(filter(None, [f"{series['dist']} rows", series["setting"]]))


def values_of(series: Json) -> set[float]:
    return {point["value"] for line in series["lines"] for point in line["points"]}


def unusualness(series: Json) -> tuple[bool, bool, bool, float]:
    return (
        series["job"] not in ("top-k", "top-p"),
        bool(series["setting"]),
        series["dist"] != "model",
        abs(series["vocab"] - USUAL_VOCAB),
    )


def plan_curves(sweep: Json, axis: str) -> list[Panel]:
    along = [s for s in sweep["series"] if s["axis"] == axis and len(values_of(s)) > 1]
    shown = sorted([s for s in along if s["is_main"]] or along, key=unusualness)[:MOST_CURVES]
    return [
        Panel(f"{s['job']}-{s['vocab']}", f"{s['job']}, {s['vocab']:,} logits, {rows_text(s)}", s)
        for s in shown
    ]


def label_rows(group: list[Json], setting: str) -> tuple[int, list[tuple[str, Json]]]:
    """One row for each value of the setting. Real rows keep their own vocabulary, and say so."""
    vocab = Counter(s["vocab"] for s in sorted(group, key=unusualness)).most_common(1)[0][0]
    nearest = {s[setting]: s for s in sorted(group, key=lambda s: -abs(s["vocab"] - vocab))}

    def place(key: str | int) -> tuple[int, bool, str | int]:
        return ORDER.index(str(key)) if key in ORDER else 99, nearest[key]["vocab"] != vocab, key

    rows = [(str(key), nearest[key]) for key in sorted(nearest, key=place)]
    return vocab, [
        (label if s["vocab"] == vocab else f"{label} ({s['vocab']:,})", s) for label, s in rows
    ]


def plan_effects(sweep: Json, setting: str) -> list[Panel]:
    held = ["job", "parameters", *(key for key in SETTINGS if key != setting)]
    held += [] if setting == "dist" else ["vocab"]
    groups = defaultdict(list)
    for series in sweep["series"]:
        for value in (winner["value"] for winner in series["winners"]):
            groups[value, tuple(series[key] for key in held)].append(series)

    panels = []
    for (value, _), group in groups.items():
        vocab, rows = label_rows(group, setting)
        if not Panel("", "", rows=rows).contenders:
            continue
        usual = min((series for _, series in rows), key=unusualness)
        at = f"{usual['axis']} = {value_text(value)}" if usual["axis"] else ""
        dist = usual["dist"] if setting != "dist" and usual["dist"] != "model" else ""
        common = [
            part
            for part in usual["setting"].split(", ")
            if all(part in series["setting"].split(", ") for _, series in rows)
        ]
        title = ", ".join(filter(None, [usual["job"], at, f"{vocab:,} logits", dist, *common]))
        name = f"{setting}-{usual['job']}" + (f"-{value:g}" if at else "")
        panels.append(Panel(name, title, rows=rows, value=value))
    return pick_varied(panels)


def pick_varied(panels: list[Panel]) -> list[Panel]:
    """The fullest few, taking each job's first before any job's third."""
    seen: Counter[str] = Counter()
    ranked = []
    for index, panel in enumerate(panels):
        series = panel.rows[0][1]
        ranked.append(((-len(panel.rows), seen[series["job"]] // 2, unusualness(series)), index))
        seen[series["job"]] += 1
    return [panels[index] for index in sorted(i for _, i in sorted(ranked)[:MOST_EFFECTS])]


def plan_panels(sweep: Json) -> dict[str, list[Panel]]:
    """The plots of each section, each with a name of its own. The first is the most typical."""
    published = sweep["published"]
    sections = {"k": plan_curves(sweep, "k"), "p": plan_curves(sweep, "p"), "published": []}
    if published and len(published["curve"]) > 1:
        title = "llama_bucket over llama_heap, 32,000 logits"
        sections["published"] = [Panel("published", title, published=published)]
    sections |= {setting: plan_effects(sweep, setting) for setting in SETTINGS}
    seen: Counter[str] = Counter()
    for panel in (panel for panels in sections.values() for panel in panels):
        seen[panel.name] += 1
        panel.name += f"-{seen[panel.name]}" if seen[panel.name] > 1 else ""
    return sections


def plan_maps(sweep: Json) -> list[Json]:
    """For each job and kind of row: the winner at each k or p (rows) and vocabulary (columns)."""
    groups = defaultdict(list)
    for series in sweep["series"]:
        if series["is_main"]:
            groups[series["job"], series["axis"], rows_text(series)].append(series)
    maps = []
    for (job, axis, rows), group in groups.items():
        columns = [{winner["value"]: winner for winner in s["winners"]} for s in group]
        values = sorted({value for column in columns for value in column})
        maps.append(
            {
                "title": f"{job}, {rows}",
                "axis": axis,
                "vocabs": [series["vocab"] for series in group],
                "rows": [(value, [column.get(value) for column in columns]) for value in values],
            }
        )
    return maps


def plan_highlights(sweep: Json) -> list[tuple[Json, Json]]:
    """The series and winner nearest to everyday top-k and top-p."""
    highlights = []
    for axis in ("k", "p"):
        along = [s for s in sweep["series"] if s["axis"] == axis and s["is_main"]]
        if along:
            series = min(along, key=unusualness)
            distances = [abs(w["value"] - USUAL_VALUES[axis]) for w in series["winners"]]
            highlights.append((series, series["winners"][distances.index(min(distances))]))
    return highlights


def plan_bar(series: Json) -> list[tuple[str, float]]:
    """Each advised kernel, with the width of its range on the axis of the plots."""
    ends = [series["winners"][0]["value"], *(each["up_to"] for each in series["ranges"])]
    places = [math.log(x) if series["axis"] == "k" else -math.log(1.000001 - x) for x in ends]
    widths = [round(100 * max(high - low, 0.01)) for low, high in pairwise(places)]
    return [(each["kernel"], width) for each, width in zip(series["ranges"], widths, strict=True)]
