"""Each contender's colour and marker, the same in every plot and table of a report."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from cells import Json, Sweep
from matplotlib import colormaps
from matplotlib.colors import to_hex

INK = "#1b2430"
MUTED = "#5b6675"
GRID = "#e4e8ee"

GLYPHS = {"o": "●", "s": "■", "^": "▲", "v": "▼", "D": "◆", "P": "✚", "X": "✖", "*": "★"}


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    line: str = "solid"

    @property
    def glyph(self) -> str:
        return GLYPHS.get(self.marker, "")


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
    for colour, marker in zip(cycle(["#444444", "#8c6d46", "#8c8c8c"]), "osD^vPX*", strict=False)
]
FEW_STEPS = ["#0072b2", "#d55e00", "#009e73", "#882255"]


def ramp(names: Sequence[str]) -> Palette:
    """For the values of one axis, in order. Many run from blue to red, as the values rise."""
    last = len(names) - 1
    colours = FEW_STEPS
    if len(names) > len(FEW_STEPS):
        steps = colormaps["turbo"]([0.04 + 0.92 * i / last for i in range(last + 1)])
        colours = [to_hex(0.85 * step[:3]) for step in steps]  # darker, or its yellows get lost
    return dict(zip(names, map(Look, colours, cycle(GLYPHS)), strict=False))


def choose_palette(sweeps: list[Sweep]) -> Palette:
    """In the order of the legends."""
    kernels: set[str] = set()
    peers: set[str] = set()
    variants: dict[str, Json] = defaultdict(dict)  # where each setting sorts, by contender
    for sweep in sweeps:
        for line in (line for series in sweep.findings["series"] for line in series["lines"]):
            (peers if line["is_peer"] else kernels).add(line["contender"])
            # Reversed, so that the counts of one bucket range stay together.
            variants[line["contender"]][line["name"]] = sweep.rank(sweep.place_of(line))[::-1]
    own = dict(zip(sorted(kernels - FIXED.keys()), cycle(KERNELS), strict=False))
    looks = {"auto": FIXED["auto"]} | own | FIXED
    looks |= dict(zip(sorted(peers - looks.keys()), cycle(PEERS), strict=False))

    palette: Palette = {}
    for contender, look in looks.items():
        names = sorted(variants[contender], key=variants[contender].__getitem__)
        if len(names) > 1:
            palette |= {name: replace(step, line=look.line) for name, step in ramp(names).items()}
        palette |= {name: look for name in [*names, contender] if name not in palette}
    return palette
