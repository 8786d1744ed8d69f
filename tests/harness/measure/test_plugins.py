"""Plug-ins as contenders in sweep, crossover and peers. No test here asserts a time."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

PLUGINS = Path(__file__).parent / "plugins"
FORMS = PLUGINS / "forms.c"
FAULTY = PLUGINS / "faulty.c"
SMALL = ("--quick", "--vocab", 600)


class Sweep:
    """A saved sweep: its timed cells, its faults, and how it describes its contenders."""

    def __init__(self, folder):
        saved = json.loads((folder / "sweep.json").read_text())
        cells = [entry for entry in saved["benchmarks"] if "topkp" in entry]
        self.timed = [cell["topkp"] for cell in cells if "error_message" not in cell]
        self.faults = {
            (cell["topkp"]["contender"], cell["topkp"].get("k", 0)): cell["error_message"]
            for cell in cells
            if "error_message" in cell
        }
        self.contenders = {each["name"]: each for each in saved["context"]["topkp"]["contenders"]}

    def values(self, contender, axis):
        return {cell[axis] for cell in self.timed if cell["contender"] == contender}


@pytest.fixture
def sweep(topkp, tmp_path):
    """Sweeps into one folder, and returns what it saved and what it said."""

    def sweep(plugin, kernels, *options, status=0, **variables):
        arguments = ("--out", tmp_path / "out", "--plugin", plugin, "--kernel", kernels, *options)
        done = topkp("sweep", *arguments, env=os.environ | variables, status=status)
        return Sweep(tmp_path / "out"), done.stdout + done.stderr

    return sweep


def test_each_form_is_right_whatever_its_order_of_ties(sweep):
    axes = ("--dist", "model,equal,few_values,masked", "--k", "1,40,1000", "--p", 0.9)
    saved, _ = sweep(FORMS, "on_row,on_records,nucleus", *SMALL, *axes, "--temperature", 0.7)
    assert not saved.faults
    for name, job in ("on_row", "top_k"), ("on_records", "top_k"), ("nucleus", "top_p"):
        assert saved.values(name, "job") == {job}
        assert saved.values(name, "kind") == {"plugin"}
        assert len(saved.values(name, "dist")) == 4


def test_results_record_how_a_source_file_was_built(sweep):
    saved, _ = sweep(FORMS, "on_row", *SMALL, "--k", 5, CFLAGS="-O2 -DMINE", LDFLAGS="-lm")
    described = saved.contenders["on_row"]
    assert re.fullmatch("[0-9a-f]{64}", described["checksum"])
    assert re.match(r"(gcc|clang) \d", described["compiler"])
    assert described["flags"].endswith("-O2 -DMINE -lm")
    assert "forms.c" in described["summary"]


def test_a_shared_library_is_known_by_its_checksum(sweep, run, root, tmp_path):
    library = tmp_path / "libmine.so"
    run("cc", "-O2", "-shared", "-fPIC", "-I", root / "include", FORMS, "-o", library, "-lm")
    saved, _ = sweep(library, "on_row,auto", *SMALL, "--k", 5)
    checksum = hashlib.sha256(library.read_bytes()).hexdigest()
    assert saved.contenders["on_row"]["checksum"] == checksum
    assert saved.values("on_row", "k") == saved.values("auto", "k") == {5}


def test_a_wrong_answer_names_the_row_the_rank_and_both_logits(sweep, tmp_path):
    rows = np.tile(np.arange(600, dtype=np.float32), (4, 1))
    np.save(tmp_path / "rows.npy", rows)
    options = ("--quick", "--logits", tmp_path / "rows.npy", "--k", 5, "--p", 0.9)
    options += ("--half", "validation")  # a file's odd rows
    saved, said = sweep(FAULTY, "swaps,stops_short,keeps_all,on_row", *options, status=None)
    fault = "row 1: rank 2 holds id 596 with logit 596, but should have logit 597"
    assert saved.faults["swaps", 5] == fault
    assert "swaps" in said
    assert " ".join(said.split()).count(fault) == 1
    assert "topkp check" not in said
    assert "rank 4 holds no token's id" in saved.faults["stops_short", 5]
    assert "tokens kept, not" in saved.faults["keeps_all", 0]
    assert saved.values("on_row", "k") == {5}
    assert not saved.values("swaps", "k")


def test_an_id_may_not_repeat_among_equal_logits(sweep):
    saved, _ = sweep(FAULTY, "repeats", *SMALL, "--k", 100, "--dist", "equal", status=None)
    assert "rank 99 repeats id 599" in saved.faults["repeats", 100]


def test_a_crash_or_a_hang_costs_only_its_own_cells_or_file(topkp, sweep, tmp_path):
    stuck = tmp_path / "stuck.c"
    stuck.write_text("#include <unistd.h>\n__attribute__((constructor)) void f(void) { pause(); }")
    with ThreadPoolExecutor() as pool:  # each hang takes ten seconds
        loading = pool.submit(topkp, "list", "--plugin", stuck, status=1)
        saved, said = sweep(FAULTY, "crashes,hangs,on_row", *SMALL, "--k", "5,20,40", status=None)
    assert "stuck.c hung" in loading.result().stderr
    assert saved.values("on_row", "k") == {5, 20, 40}
    assert saved.values("crashes", "k") == {5}
    assert saved.faults["crashes", 20].startswith("crashed")
    assert saved.faults["hangs", 20].startswith("hung")
    assert saved.faults["hangs", 40] == "not called again after it hung"
    for words in "crashes", "crashed", "hangs", "hung":
        assert words in said


def test_fast_math_in_a_plugin_does_not_hide_denormals_from_the_check(sweep, tmp_path):
    np.save(tmp_path / "tiny.npy", np.tile(np.arange(600, dtype=np.uint32).view("f4"), (4, 1)))
    options = ("--quick", "--logits", tmp_path / "tiny.npy", "--k", 5)
    saved, _ = sweep(FAULTY, "swaps,on_row,auto", *options, status=None, CFLAGS="-ffast-math")
    assert list(saved.faults) == [("swaps", 5)]
    assert saved.values("on_row", "k") == saved.values("auto", "k") == {5}


def test_only_the_command_line_loads_code(topkp, sweep, tmp_path):
    loaded = tmp_path / "loaded"
    source = tmp_path / "mine.c"
    source.write_text(
        f'#include "{FORMS}"\n#include <stdio.h>\n'
        f'__attribute__((constructor)) static void tell(void) {{ fopen("{loaded}", "w"); }}\n'
    )
    sweep(source, "on_row,auto", *SMALL, "--k", 5)
    loaded.unlink()
    out = tmp_path / "out"
    topkp("report", out)
    assert "on_row" in (out / "report.csv").read_text()
    topkp("compare", out, out)
    resume = ("sweep", "--out", out, "--resume", *SMALL, "--k", "5,6", "--kernel")
    assert "on_row" in topkp(*resume, "on_row,auto", status=2).stderr
    topkp(*resume, "auto")
    assert not loaded.exists()
    assert Sweep(out).values("on_row", "k") == {5}
    assert Sweep(out).contenders["on_row"]["checksum"]


def test_a_sweep_resumes_only_with_the_same_code(sweep, tmp_path):
    header = Path(shutil.copy(FORMS, tmp_path / "engine.h"))
    source = tmp_path / "mine.c"
    source.write_text('#include "engine.h"')
    sweep(source, "on_row", *SMALL, "--k", 5)
    saved, _ = sweep(source, "on_row", *SMALL, "--k", "5,6", "--resume")
    assert saved.values("on_row", "k") == {5, 6}
    header.write_text(header.read_text().replace("b->id - a->id", "a->id - b->id"))
    saved, said = sweep(source, "on_row", *SMALL, "--k", "5,6,7", "--resume", status=None)
    assert saved.values("on_row", "k") == {5, 6}
    assert "on_row" in said


def test_the_example_races_on_a_users_16_bit_logits(topkp, root, tmp_path):
    np.save(tmp_path / "mine.npy", np.random.default_rng(1).normal(size=(8, 900)).astype("f2"))
    race = ("--plugin", root / "examples/plugin.cpp", "my_heap", "my_nth", "--processes", 6)
    answer = topkp("crossover", *race, "--logits", tmp_path / "mine.npy", "--json").stdout
    (duel,) = json.loads(answer)["duels"]
    assert duel["vocab"] == 900
    assert len(duel["points"]) > 5
    assert all(point["first"] > 0 and point["second"] > 0 for point in duel["points"])


@pytest.mark.parametrize(("name", "words"), [("crashes", "crashed"), ("swaps", "rank 2")])
def test_no_crossover_is_given_for_a_faulty_plugin(topkp, name, words):
    race = ("--plugin", FAULTY, name, "on_row", "--vocab", 600, "--k", "4,64", "--processes", 6)
    done = topkp("crossover", *race, status=1)
    assert name in done.stderr
    assert words in done.stderr
    assert not done.stdout


def test_plugins_stand_among_the_peers(topkp):
    options = ("peers", "--plugin", FORMS, *SMALL, "--k", 40, "--p", 0.9, "--dist", "model")
    rows = json.loads(topkp(*options, "--json").stdout)["rows"]
    timed = {other["contender"] for row in rows for other in row["others"] if "median_us" in other}
    assert {"on_row", "on_records", "nucleus", "std_heap"} <= timed
    assert "nucleus" in topkp(*options).stdout


def test_an_installed_topkp_compiles_with_its_own_header(run, root, build_dir, tmp_path):
    run("ninja", "-C", build_dir, "install", DESTDIR=tmp_path / "staged")
    (program,) = (tmp_path / "staged").glob("**/bin/topkp")
    assert (program.parents[1] / "include/topkp_plugin.h").exists()
    shutil.copy(root / "examples/plugin.cpp", tmp_path)
    options = ("--plugin", "plugin.cpp", "--kernel", "my_heap,my_nth", *SMALL, "--k", 5)
    peers = os.pathsep.join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), peers_folder()]))
    done = subprocess.run(
        [program, "sweep", "--out", "out", *map(str, options)],
        cwd=tmp_path,
        env=os.environ | {"CXXFLAGS": "-H", "LD_LIBRARY_PATH": peers},
        capture_output=True,
        text=True,
        check=True,
    )
    assert f"{program.parents[1].resolve()}/share/topkp/include/topkp_plugin.h" in done.stderr
    assert Sweep(tmp_path / "out").values("my_nth", "k") == {5}


def peers_folder():
    """An installed program has lost the path to llama.cpp and Highway."""
    return os.environ.get("TOPKP_PEERS") and os.environ["TOPKP_PEERS"] + "/lib"
