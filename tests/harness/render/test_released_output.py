"""`report` and `compare` against what topkp 0.1.0 printed for the same made-up sweeps.

released/ holds that output. To write it again: python test_released_output.py PATH_OF_TOPKP_0.1.0
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from made_up import COSTS, LLAMA, cell, write_sweep
from pages import NO_PAGE

RELEASED = Path(__file__).parent / "released"
RUNS = {
    "report.txt": ["report", "before"],
    "report.json": ["report", "before", "--json"],
    "compare.txt": ["compare", "before", "after"],
    "compare.json": ["compare", "before", "after", "--json"],
}

# The one statistic pairs samples round by round, which moves these a little.
TOLERANCES = {
    **dict.fromkeys(["ratio", "value"], 0.02),
    **dict.fromkeys(
        ["low", "high", "threshold", "up_to", "tie_low", "tie_high", "mean_loss", "worst_loss"], 0.1
    ),
}


def write_sweeps(folder):
    for name, seed, slow_down in (("before", 1, 1), ("after", 2, 1.5)):
        cells = [cell("read", 2, job="limit", kind="limit"), cell("sort", None, k=16)]
        for k in (16, 128, 512, 8000):
            for kernel, cost in COSTS.items():
                cells.append(cell(kernel, cost(k) * (slow_down if kernel == "radix" else 1), k=k))
            cells += [cell(n, c(k), k=k, dist="normal", kind="peer") for n, c in LLAMA.items()]
        unusual = {"job": "chain", "k": 40, "p": 0.95, "dtype": "bfloat16", "cache": "cold"}
        cells += [cell("auto", 30, **unusual), cell("auto", 9, job="draw")]
        write_sweep(folder / name, cells, seed=seed)


def collect_output(program, folder):
    write_sweeps(folder)
    output = {}
    for name, arguments in RUNS.items():
        options = {"cwd": folder, "env": NO_PAGE, "capture_output": True, "encoding": "utf-8"}
        output[name] = subprocess.run([program, *arguments], check=True, **options).stdout
    for name in ("report.md", "report.csv"):
        output[name] = (folder / "before" / name).read_text("utf-8")
    return output


@pytest.fixture(scope="module")
def both(topkp, tmp_path_factory):
    """The released and the present text of a file."""
    output = collect_output(topkp.path, tmp_path_factory.mktemp("released"))
    return lambda name: ((RELEASED / name).read_text("utf-8"), output[name])


def assert_holds(old, new, path):
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(value, new[key], [*path, key])
    elif isinstance(old, list):
        assert len(new) == len(old), path
        for index, (was, now) in enumerate(zip(old, new, strict=True)):
            assert_holds(was, now, [*path, index])
    elif type(old) in (int, float):
        assert new == pytest.approx(old, rel=TOLERANCES.get(path[-1], 1e-6)), path
    elif old == "same":
        assert new in ("tie", "inconclusive"), path
    else:
        assert new == old, path


def test_every_member_of_a_report_keeps_its_value(both):
    old, new = map(json.loads, both("report.json"))
    assert_holds(old, new, [])


def test_every_member_of_a_comparison_keeps_its_value(both):
    old, new = map(json.loads, both("compare.json"))
    assert new["noise"] == pytest.approx(old.pop("noise"), abs=0.05)
    for cells in (old["cells"], new["cells"]):
        cells.sort(key=lambda each: (each["job"], each["contender"], each["value"]))
    assert_holds(old, new, [])


def test_the_csv_starts_with_the_released_columns(both):
    old, new = (list(csv.reader(text.splitlines())) for text in both("report.csv"))
    assert [row[: len(old[0])] for row in new] == old
    assert new[0][len(old[0]) :][:2] == ["low_us", "high_us"]


@pytest.mark.parametrize("name", ["report.txt", "report.md", "compare.txt"])
def test_the_sections_keep_their_order(both, name):
    old, new = (re.findall(r"^(?:==|--|#+) .*", text, re.MULTILINE) for text in both(name))
    assert len(old) >= 3
    assert [heading for heading in new if heading in old] == old


def test_the_winners_and_their_times_stay(both):
    pattern = r"^\|.*\| (?:k = [\d,]+)? \| \w+ \| [\d.]+ µs \|"
    old, new = (re.findall(pattern, text, re.MULTILINE) for text in both("report.md"))
    assert len(old) == 6
    assert new == old


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for file, content in collect_output(sys.argv[1], Path(scratch)).items():
            compact = json.dumps(json.loads(content)) + "\n" if file.endswith("json") else content
            (RELEASED / file).write_text(compact, "utf-8")
