"""How the harness's answers hold with a spinning process on the timed core."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from program import BUILD, TOPKP, Json, Table, topkp

CORE = max(os.sched_getaffinity(0))
SWEEP = f"sweep --vocab 128256 --k 1,40,1000,8000 --p 0.9 --cpu {CORE}"
CROSSOVER = f"crossover llama_heap llama_bucket --vocab 128256 --k 64,4096 --cpu {CORE}"


@contextmanager
def busy_core() -> Iterator[None]:
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as spinner:
        try:
            os.sched_setaffinity(spinner.pid, {CORE})
            yield
        finally:
            spinner.kill()


def medians() -> dict[str, float]:
    return {cell["name"]: cell["median_us"] for cell in topkp(SWEEP)["cells"]}


def crossover() -> Json:
    return topkp(CROSSOVER)["duels"][0]["crossover"]


def build_libraries(folder: Path) -> None:
    """Each side gets a file of its own, as two real builds would."""
    for name in ("before.so", "same.so", "libtopkp.so.0"):
        shutil.copy(BUILD / "src" / "core" / "libtopkp.so", folder / name)
    here = Path(__file__).parent
    flags = [
        "-O2",
        "-D_GNU_SOURCE",
        "-shared",
        "-fPIC",
        f"-I{here.parent.parent}/include",
        "-Wl,--no-as-needed",
    ]
    inputs = [str(here / "slowed.c"), "./libtopkp.so.0", "-Wl,-rpath,$ORIGIN", "-ldl"]
    subprocess.run(["cc", *flags, *inputs, "-o", "slowed.so"], cwd=folder, check=True)


def compare(folder: Path, after: str) -> tuple[bool, Json]:
    """Whether the gate passed, and the cell of top-k 40."""
    options = ["--fail-on-regression", "--json", "--cpu", str(CORE)]
    command = [str(TOPKP), "compare", "./before.so", f"./{after}", *options]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
    cells = json.loads(done.stdout)["cells"]
    return done.returncode == 0, next(c for c in cells if c["job"] == "top-k" and c["value"] == 40)


def rates() -> Table:
    quiet_medians, band = medians(), crossover()
    with busy_core(), tempfile.TemporaryDirectory() as name:
        moves = [abs(time / quiet_medians[cell] - 1) for cell, time in medians().items()]
        found = [crossover() for _ in range(10)]
        build_libraries(Path(name))
        same = [compare(Path(name), "same.so") for _ in range(20)]
        slowed = [compare(Path(name), "slowed.so") for _ in range(20)]
    inside = [c for c in found if c and band["tie_low"] <= c["threshold"] <= band["tie_high"]]
    caught = sum(cell["is_regression"] for _, cell in slowed)
    slow_down = statistics.median(cell["ratio"]["value"] for _, cell in slowed) - 1
    yield ["With a spinning process on the timed core", "Result"]
    within = sum(move <= 0.1 for move in moves)
    yield [
        "Medians within 10% of the quiet ones",
        f"{within} of {len(moves)}; the worst moved {max(moves):.0%}",
    ]
    yield ["Crossovers inside the quiet tie band", f"{len(inside)} of {len(found)}"]
    yield [
        "`compare` passes the same library",
        f"{sum(passed for passed, _ in same)} of {len(same)}",
    ]
    yield [f"`compare` catches one call made {slow_down:.0%} slower", f"{caught} of {len(slowed)}"]
