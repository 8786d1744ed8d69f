"""Draws what `topkp report` found: findings on standard input, the drawing on standard output.

Arguments: html, svg or png; then the plot's name, or nothing for the first.
"""

import json
import sys

WRONG_USAGE = 2
LACKS_PACKAGES = 3


def main(kind: str, name: str) -> int:
    try:
        import layout
        import looks
        import plots
        import render
    except ImportError as error:
        print(error, file=sys.stderr)
        return LACKS_PACKAGES

    report = json.load(sys.stdin.buffer)
    palette = looks.choose_palette(report["sweeps"])
    if kind == "html":
        sys.stdout.buffer.write(render.render_page(report, palette).encode())
        return 0
    panels = [p for group in layout.plan_panels(report["sweeps"][0]).values() for p in group]
    chosen = next((panel for panel in panels if name in ("", panel.name)), None)
    if chosen is None:
        names = ", ".join(panel.name for panel in panels) or "none"
        print(f"no plot '{name}' in this sweep; it has {names}", file=sys.stderr)
        return WRONG_USAGE
    sys.stdout.buffer.write(plots.draw_alone(chosen, report["sweeps"][0], palette, kind))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2]))
