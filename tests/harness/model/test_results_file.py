"""The results reader, on the format-1 fixture and on edited copies of it."""

import csv
import json
import shutil

import pytest


@pytest.fixture
def saved(root):
    return json.loads((root / "tests/harness/model/format-1/sweep.json").read_text())


def findings(topkp, folder, content):
    (folder / "sweep.json").write_bytes(content.encode() if isinstance(content, str) else content)
    return json.loads(topkp("report", folder, "--json").stdout)


def test_format_1_opens_whole(topkp, root, saved, tmp_path):
    shutil.copy(root / "tests/harness/model/format-1/sweep.json", tmp_path)
    topkp("report", tmp_path, "--json")
    with (tmp_path / "report.csv").open(encoding="utf-8-sig") as file:
        read = {row["contender"]: row for row in csv.DictReader(file)}
    cells = [entry for entry in saved["benchmarks"] if "topkp" in entry]
    assert len(read) == len(cells) == 5
    for entry in cells:
        row, own = read[entry["topkp"]["contender"]], entry["topkp"]
        for axis in ("job", "isa", "vocab", "dist", "dtype", "batch", "threads", "cache"):
            assert row[axis] == str(own[axis])
        if not entry.get("error_occurred"):
            assert float(row["median_us"]) == pytest.approx(entry["real_time"], rel=1e-4)


def test_resaved_files_read_the_same(topkp, saved, tmp_path):
    clean = findings(topkp, tmp_path, json.dumps(saved))
    notepad = "\ufeff" + json.dumps(saved, indent="\t", sort_keys=True).replace("\n", "\r\n")
    as_floats = json.dumps(json.loads(json.dumps(saved), parse_int=float))
    annotated = json.dumps({**saved, "note": "added later"})
    for content in (notepad, as_floats, annotated):
        assert findings(topkp, tmp_path, content) == clean


def test_a_file_of_medians_alone_opens(topkp, saved, tmp_path):
    saved["benchmarks"] = [entry for entry in saved["benchmarks"] if "topkp" in entry]
    assert "radix" in json.dumps(findings(topkp, tmp_path, json.dumps(saved)))


def first_cell(saved):
    return next(entry for entry in saved["benchmarks"] if "topkp" in entry)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda s: s["context"]["topkp"].update(format=3), "newer"),
        (lambda s: s["context"].pop("topkp"), "not a topkp sweep"),
        (lambda s: s.pop("benchmarks"), '"benchmarks"'),
        (lambda s: s["benchmarks"][0].update(real_time="3.1"), "benchmarks[0]"),
        (lambda s: s["benchmarks"][0].update(real_time=-1), '"real_time"'),
        (lambda s: s["benchmarks"][0].update(time_unit="min"), '"time_unit"'),
        (lambda s: s["benchmarks"].append(first_cell(s)), "twice"),
        (lambda s: s["benchmarks"].remove(first_cell(s)), "no median"),
        (lambda s: s["benchmarks"].extend(s["benchmarks"][:1] * 256), "256 repetitions"),
        (lambda s: first_cell(s)["topkp"].update(vocab=0), '"vocab"'),
        (lambda s: first_cell(s)["topkp"].update(job="sorting"), "sorting"),
        (lambda s: first_cell(s)["topkp"].pop("contender"), '"contender" is missing'),
    ],
)
def test_damage_is_named(topkp, saved, tmp_path, damage, cause):
    damage(saved)
    (tmp_path / "sweep.json").write_text(json.dumps(saved))
    errors = topkp("report", tmp_path, status=1).stderr
    assert cause in errors
    assert "sweep.json" in errors


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "JSON"), (b'{"context": {', "line 1"), ("{}".encode("utf-16"), "UTF-16")],
)
def test_what_is_not_json_is_named(topkp, tmp_path, content, cause):
    (tmp_path / "sweep.json").write_bytes(content)
    assert cause in topkp("report", tmp_path, status=1).stderr


def test_an_oversized_file_is_refused_unread(topkp, tmp_path):
    with (tmp_path / "sweep.json").open("wb") as file:
        file.truncate(300 << 20)
    assert "256 MB" in topkp("report", tmp_path, status=1).stderr
