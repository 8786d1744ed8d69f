"""Fills the page's template. Jinja2 escapes every value, so labels stay text."""

import base64
import re
from collections import defaultdict
from pathlib import Path

import jinja2
import layout
import plots
from cells import Json, Sweep, time_text, value_text
from looks import Palette
from panels import Dots, Panel

LONGEST_UNWRAPPED = 22


def split_sections(blocks: list[Json]) -> dict[str, list[Json]]:
    """A document's sections by their ids, each with its heading and the blocks under it."""
    sections = defaultdict(list)
    for block in blocks:
        if block["id"]:
            section: Json = {"heading": block["text"], "blocks": []}
            sections[block["id"]].append(section)
        else:
            section["blocks"].append(block)
    return sections


def classes_of(column: Json) -> str:
    is_long = max(map(len, column["entries"])) > LONGEST_UNWRAPPED and not column["aligns_right"]
    flags = {"right": column["aligns_right"], "key": column["is_key"], "long": is_long}
    return " ".join(name for name, is_set in flags.items() if is_set)


def image_of(panel: Panel) -> str:
    return base64.b64encode(plots.draw_for_page(panel)).decode()


def render_page(request: Json, sweeps: list[Sweep], palette: Palette) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        image=image_of,
        value=value_text,
        time=time_text,
        classes=classes_of,
        commands=lambda text: re.split(r"'(topkp [^']*)'", text),
    )
    environment.tests["dots"] = lambda panel: isinstance(panel, Dots)
    articles = [
        {
            "findings": sweep.findings,
            "words": split_sections(document),
            "plots": layout.plan_sections(sweep, palette, request["x"]),
            "maps": layout.plan_maps(sweep),
            "bars": [layout.plan_bar(s) for s in sweep.findings["series"] if s["is_main"]],
            "highlights": layout.plan_highlights(sweep),
        }
        for sweep, document in zip(sweeps, request["documents"], strict=True)
    ]
    return environment.get_template("page.html").render(
        articles=articles, overview=split_sections(request["overview"]), palette=palette
    )
