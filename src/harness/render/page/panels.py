"""The three kinds of plot, as plain data."""

from dataclasses import dataclass, field
from typing import Any

from cells import Json, plot_name
from looks import Look, Palette

TIME_LABEL = "µs a row"


@dataclass
class Curve:
    name: str
    look: Look
    points: dict[Any, Json | None]  # an estimate at each x; None where there is no answer


@dataclass(kw_only=True, eq=False)
class Panel:
    subject: str  # what is drawn: "Time against k"
    title: str  # of which task
    curves: list[Curve]
    name: str = ""
    short_name: str = ""  # --plot-name takes this too
    unusualness: tuple[float, ...] = ()  # of a section's panels, --plot takes the least unusual

    def __post_init__(self) -> None:
        self.name = self.name or plot_name(f"{self.subject} {self.title}")

    @property
    def legend(self) -> Palette:
        return {curve.name: curve.look for curve in self.curves if curve.name}

    @property
    def is_wide(self) -> bool:
        return len(self.curves) > 9


@dataclass(kw_only=True, eq=False)
class Curves(Panel):
    """Estimates against an axis."""

    x: Json
    y_label: str = TIME_LABEL
    y_scale: str = "log"
    has_bars: bool = False  # for the intervals, in place of bands
    level: tuple[float, str] | None = None  # a horizontal line, and its label
    level_side: str = "right"
    spans: list[tuple[float, float]] = field(default_factory=list)


@dataclass(kw_only=True, eq=False)
class Dots(Panel):
    """A row of times for each label, by which the curves' points are keyed."""

    labels: list[str]


@dataclass(kw_only=True, eq=False)
class HeatMap(Panel):
    """A row of times for each curve."""

    x: Json

    @property
    def legend(self) -> Palette:
        return {}

    @property
    def is_wide(self) -> bool:
        return True


@dataclass
class Section:
    """Panels that share a heading and a legend."""

    id: str
    panels: list[Panel]
    hint: str
    spares: list[Panel] = field(default_factory=list)  # not on the page, but they can be named

    @property
    def heading(self) -> str:
        return self.panels[0].subject

    @property
    def legend(self) -> Palette:
        fullest_first = sorted(self.panels, key=lambda panel: -len(panel.legend))
        return {name: look for panel in fullest_first for name, look in panel.legend.items()}
