"""Each contender's colour and marker, the same in every plot and table of a report."""

from dataclasses import dataclass
from itertools import cycle
from typing import Any

Json = dict[str, Any]

INK = "#1b2430"
MUTED = "#5b6675"
GRID = "#e4e8ee"

GLYPHS = {"o": "●", "s": "■", "^": "▲", "v": "▼", "D": "◆", "P": "✚", "X": "✖", "*": "★", "": ""}


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    line: str = "solid"

    @property
    def glyph(self) -> str:
        return GLYPHS[self.marker]


Palette = dict[str, Look]

# Okabe and Ito's colours, then Paul Tol's: both sets stay apart for colour-blind readers. The
# markers differ too, so that colour is never the only cue.
FIXED = {
    "auto": Look(INK, "", "dotted"),
    "radix": Look("#009e73", "D"),
    "bucket128": Look("#e69f00", "^"),
    "partial_sort": Look("#cc79a7", "v"),
    "sort": Look("#56b4e9", "X"),
}
KERNELS = [
    Look("#d55e00", "s"),
    Look("#0072b2", "o"),
    Look("#332288", "P"),
    Look("#882255", "*"),
    Look("#999933", "o"),
    Look("#117733", "s"),
    Look("#44aa99", "P"),
]
PEERS = [
    Look(colour, marker, "dashed")
    for colour, marker in zip(cycle(["#444444", "#8c8c8c", "#8c6d46"]), "osD^vPX*", strict=False)
]


def choose_palette(sweeps: list[Json]) -> Palette:
    lines = [line for sweep in sweeps for series in sweep["series"] for line in series["lines"]]
    palette: Palette = {}
    for is_peer, looks in ((False, KERNELS), (True, PEERS)):
        names = {line["name"] for line in lines if line["is_peer"] == is_peer} - FIXED.keys()
        # Variants such as "bucket128, 64 buckets" go last, so that they move no kernel's colour.
        palette |= dict(zip(sorted(names, key=lambda n: ("," in n, n)), cycle(looks), strict=False))
    kernels = {name: look for name, look in palette.items() if look.line == "solid"}
    return {"auto": FIXED["auto"]} | kernels | FIXED | palette  # the legends' order
