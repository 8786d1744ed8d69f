"""Picks and groups the answers that each plot of a crossover study shows."""

from collections.abc import Callable
from typing import Any

from cells import Json, Sweep, hashable
from looks import ramp
from panels import Curve, Curves, Panel, Section

MOST_PANELS = 12

Points = dict[Any, Json | None]


def studied_axes(study: Json) -> list[str]:
    """Real rows bring their own vocabulary, which is then no axis of its own."""
    rows = {(answer["dist"], answer["vocab"]) for answer in study["duels"]}
    is_implied = len(rows) == len({dist for dist, _ in rows})
    return [key for key in study["varied"] if key != "vocab" or not is_implied]


def small_multiples(
    sweep: Sweep, x: str, points_of: Callable[[Json], Points]
) -> list[tuple[str, list[Curve]]]:
    """Titles and curves. The last varied axis other than x has a curve for each of its values."""
    study = sweep.findings["study"]
    others = [key for key in studied_axes(study) if key != x]
    free = [key for key in study["varied"] if key not in others[:-1]]

    def curve_of(answer: Json) -> dict[str, Any]:
        return {key: hashable(answer[key]) for key in others[-1:]}

    names = sweep.group((curve_of(answer), None) for answer in study["duels"])
    looks = ramp([sweep.describe(place, always=others) for place, _ in names])
    multiples = []
    for place, answers in sweep.group((sweep.place_of(a, free), a) for a in study["duels"]):
        curves = []
        for own, group in sweep.group((curve_of(answer), answer) for answer in answers):
            name = sweep.describe(own, always=others)
            points = {x: y for answer in group for x, y in points_of(answer).items()}
            curves.append(Curve(name, looks[name], points))
        multiples.append((sweep.describe(place, always=others), curves))
    return multiples[:MOST_PANELS]


def thresholds_against(sweep: Sweep, key: str) -> Section:
    study = sweep.findings["study"]

    def threshold_of(answer: Json) -> Points:
        found = answer["crossover"]
        return {hashable(answer[key]): found and found | {"value": found["threshold"]}}

    priced = study["duels"][0]["against"]
    panels: list[Panel] = [
        Curves(
            subject=f"Threshold against {sweep.axes[key]['title']}",
            title=title,
            curves=curves,
            x=sweep.axes[key],
            y_label=f"switch after {study['axis']}",
            y_scale="log" if study["axis"] == "k" else "logit",
            has_bars=True,
            level=priced and (priced["threshold"], f"{study['axis']} = {priced['threshold']:g}"),
        )
        for title, curves in small_multiples(sweep, key, threshold_of)
        if any(len(curve.points) > 1 for curve in curves)
        and any(any(curve.points.values()) for curve in curves)
    ]
    hint = (
        f"Where the lead passes between {study['first']} and {study['second']}. A bar is the 95% "
        "interval, and “none” marks where no switch pays."
    )
    return Section(f"threshold-{key}", panels, hint)


def speed_ups(sweep: Sweep) -> Section:
    study = sweep.findings["study"]

    def ratios_of(answer: Json) -> Points:
        return {point["value"]: point["ratio"] for point in answer["points"]}

    panels: list[Panel] = [
        Curves(
            subject=f"Speed-up against {study['axis']}",
            title=title,
            curves=curves,
            x=sweep.axes[study["axis"]],
            y_label=f"speed-up of {study['second']}",
            level=(1, f"as fast as {study['first']}"),
            level_side="left",  # the curves tend to cross it further right
        )
        for title, curves in small_multiples(sweep, study["axis"], ratios_of)
    ]
    hint = f"Above 1, {study['second']} is the faster. A band is the 95% interval."
    return Section("speed-up", panels, hint)
