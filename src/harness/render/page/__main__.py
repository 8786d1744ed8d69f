"""Draws what `topkp report` found.

The one argument is a JSON file with the findings and what to draw. The drawing goes to standard
output in Base64.
"""

import base64
import json
import sys
from pathlib import Path

WRONG_USAGE = 2
LACKS_PACKAGES = 3


def main(path: Path) -> int:
    request = json.loads(path.read_bytes())
    try:
        import layout
        import looks
        import plots
        import render
        from cells import Sweep
    except ImportError as error:
        print(error, file=sys.stderr)
        return LACKS_PACKAGES

    sweeps = [Sweep(findings, request["axes"]) for findings in request["sweeps"]]
    palette = looks.choose_palette(sweeps)
    try:
        layout.check_x(sweeps, palette, request["x"])
        if request["format"] == "html":
            drawing = render.render_page(request, sweeps, palette).encode()
        else:
            panel = layout.find_panel(sweeps[0], palette, request["plot"], request["x"])
            drawing = plots.draw_alone(panel, sweeps[0].findings, request["format"])
    except layout.NoSuchPlotError as error:
        print(error, file=sys.stderr)
        return WRONG_USAGE
    sys.stdout.buffer.write(base64.b64encode(drawing))
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
