#!/usr/bin/env python3
"""Writes the manual's tables of figures from the CSV files in results/.

A page marks a table's place with the lines `<!-- table: NAME -->` and `<!-- /table -->`, and gets
NAME.csv between them. With --check nothing is written, and a page that is out of date is an error.
"""

import argparse
import csv
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLACE = re.compile(r"(<!-- table: ([\w.-]+) -->\n).*?(<!-- /table -->)", re.DOTALL)


def as_markdown(path: Path) -> str:
    with path.open(encoding="utf-8-sig", newline="") as file:
        titles, *rows = filter(None, csv.reader(file))
    lines = [titles, ["---"] * len(titles), *rows]
    return "".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=ROOT / "results" / "epyc-zen5")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()

    def filled(place: re.Match[str]) -> str:
        return place[1] + as_markdown(options.results / f"{place[2]}.csv") + place[3]

    stale = False
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        text = page.read_text(encoding="utf-8")
        fresh = PLACE.sub(filled, text)
        if fresh != text and options.check:
            print(f"{page.relative_to(ROOT)}: run benchmarks/tables.py", file=sys.stderr)
            stale = True
        elif fresh != text:
            page.write_text(fresh, encoding="utf-8")
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
