"""Fills the page's template. Jinja2 escapes every value, so labels stay text."""

import base64
import operator
import re
from pathlib import Path

import jinja2
import layout
import plots
from looks import Json, Palette


def split_sections(blocks: list[Json]) -> dict[str, Json]:
    """A document's sections by their ids, each with its heading and the blocks under it."""
    sections: dict[str, Json] = {}
    for block in blocks:
        if "heading" in block:
            section = sections[block["id"]] = {"heading": block["heading"], "blocks": []}
        else:
            section["blocks"].append(block)
    return sections


def render_page(report: Json, palette: Palette) -> str:
    def image_of(panel: layout.Panel) -> str:
        return base64.b64encode(plots.draw_for_page(panel, palette)).decode()

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        image=image_of,
        value=layout.value_text,
        time=layout.time_text,
        rows=layout.rows_text,
        commands=lambda text: re.split(r"'(topkp [^']*)'", text),
        words=lambda text: re.split(r"(\w+)", text),
    )
    environment.tests["holds"] = operator.contains
    sweeps = [
        {
            "findings": findings,
            "sections": split_sections(document),
            "panels": layout.plan_panels(findings),
            "maps": layout.plan_maps(findings),
            "bars": [layout.plan_bar(s) for s in findings["series"] if s["is_main"]],
            "highlights": layout.plan_highlights(findings),
        }
        for findings, document in zip(report["sweeps"], report["documents"], strict=True)
    ]
    return environment.get_template("page.html").render(
        sweeps=sweeps,
        overview=split_sections(report["overview"]),
        palette=palette,
        settings=layout.SETTINGS,
    )
