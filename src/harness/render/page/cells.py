"""A sweep's findings as cells on the program's axes, and the words for those."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
Place = dict[str, Any]  # a value for each of some axes, by their keys

ALWAYS_NAMED = ("job", "vocab", "dist")
FULLER_PHRASES = {"dist": "%s rows", "k": "k = %s", "p": "p = %s", "cache": "%s cache"}
NAMES_IN_ORDER = ["model", "scalar", "avx2", "avx512", "neon"]


def value_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return "..".join(f"{end:g}" for end in value)
    return f"{value:,.0f}" if value == int(value) else f"{value:g}"


def time_text(time: float) -> str:
    return f"{time:,.{2 if time < 9.995 else 1 if time < 99.95 else 0}f}"


def hashable(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


@dataclass(frozen=True)
class Cell:
    place: Place
    series: Json
    line: Json
    time: Json


class Sweep:
    def __init__(self, findings: Json, axes: list[Json]) -> None:
        self.findings = findings
        self.axes = {axis["key"]: axis for axis in axes}
        self.usual = {key: hashable(axis["usual"]) for key, axis in self.axes.items()}
        self.usual["isa"] = findings["best_isa"]
        self.settings = [key for key, axis in self.axes.items() if axis["is_setting"]]
        self.cells = [
            Cell(
                self.place_of(series | line | {series["axis"]: point["value"]}),
                series,
                line,
                point["time"],
            )
            for series in findings["series"]
            for line in series["lines"]
            for point in line["points"]
        ]

    def place_of(self, record: Json, without: Iterable[str] = ()) -> Place:
        left_out = set(without)
        return {k: hashable(record[k]) for k in self.axes if k in record and k not in left_out}

    def rank(self, place: Place) -> list[tuple[int, Any]]:
        """Sorts numbers by size, and names as the program lists them."""
        ranks = []
        for key, value in place.items():
            known = self.axes[key]["choices"] or NAMES_IN_ORDER
            ranks.append((known.index(value) if value in known else len(known), value))
        return ranks

    def group(self, records: Iterable[tuple[Place, Any]]) -> list[tuple[Place, list[Any]]]:
        """Gathers the items that share a place, in the order of the places."""
        groups = defaultdict(list)
        for place, item in records:
            groups[tuple(place.items())].append(item)
        places = sorted((dict(place) for place in groups), key=self.rank)
        return [(place, groups[tuple(place.items())]) for place in places]

    def phrase(self, key: str, value: Any) -> str:
        phrase: str = FULLER_PHRASES.get(key) or self.axes[key]["phrase"]
        return phrase.replace("%s", value_text(value))

    def describe(self, place: Place, always: Iterable[str] = ()) -> str:
        """Such as "top-k, 128,256 logits, model rows, cold"."""
        named = {*ALWAYS_NAMED, *always}
        return ", ".join(
            self.phrase(key, value)
            for key, value in place.items()
            if value != self.usual[key] or (key in named and value != "")
        )


def plot_name(title: str) -> str:
    """The title as a word for a shell or a file: time-against-k-top-k-128256-model."""
    short = re.sub(r"(?<=\d),(?=\d)| logits\b| rows\b", "", title.lower())
    return re.sub(r"[^\w.]+", "-", short).strip("-")
