"""`topkp report` on made-up sweeps with known answers."""

import csv
import json
import os
import re
import shlex
from xml.etree import ElementTree

import pytest
from made_up import cell, usual_cells, write_sweep
from pages import NO_PAGE, WITH_PAGE, Page, in_one_line

HOSTILE = '=1+1",<script>alert(1)</script>|[a](b) $\\frac$ {{ 7*7 }}'


@pytest.fixture
def sweep(tmp_path):
    return write_sweep(tmp_path / "box", usual_cells())


def findings_of(topkp, folder):
    return json.loads(topkp("report", folder, "--json", env=NO_PAGE).stdout)["sweeps"][0]


def test_findings_are_the_known_answers(topkp, sweep):
    found = findings_of(topkp, sweep)
    top_k, top_p = (series for series in found["series"] if series["is_main"])
    assert [r["kernel"] for r in top_k["ranges"]] == ["partial_sort", "bucket128", "radix"]
    assert [r["up_to"] for r in top_k["ranges"]] == pytest.approx([250, 1000, 8000], rel=0.1)
    assert [c["threshold"] for c in top_k["crossovers"]] == [
        r["up_to"] for r in top_k["ranges"][:2]
    ]
    assert top_k["winners"][0]["over_limit"] == pytest.approx(10.2, rel=0.02)
    assert [w["value"] for w in top_k["winners"] if w["runner_up"]["tie"]] == [256]
    assert top_p["ranges"] == [{"kernel": "radix", "up_to": 0.9}]
    assert found["auto"]["mean_loss"] == pytest.approx(0.1, abs=0.01)
    assert found["published"]["headline"]["speedup"]["value"] == pytest.approx(3, rel=0.02)
    assert found["published"]["headline"]["verdict"] == "matches"


def test_a_noisy_published_check_gets_no_verdict(topkp, tmp_path):
    pair = {"llama_heap": 450, "llama_bucket": 100}
    cells = [cell(name, time, k=8000, dist="normal", kind="peer") for name, time in pair.items()]
    for noise, verdict in ((0.01, "exceeds"), (0.6, "unclear")):
        folder = write_sweep(tmp_path / verdict, cells, sample_noise=noise)
        assert findings_of(topkp, folder)["published"]["headline"]["verdict"] == verdict


def test_neither_a_wrong_kernel_nor_a_peer_wins(topkp, tmp_path):
    cells = [cell("sort", 9, k=5), cell("radix", None, k=5), cell("new", 3, k=5, kind="peer")]
    folder = write_sweep(tmp_path / "box", cells, complete=False)
    (winner,) = findings_of(topkp, folder)["series"][0]["winners"]
    assert (winner["kernel"], winner["peer"]["name"]) == ("sort", "new")
    printed = topkp("report", folder, env=WITH_PAGE).stdout
    for text in (printed, Page(folder / "report.html").text):
        assert "Wrong answers" in text
        assert "cut short" in text


def test_the_page_leads_with_the_answer_and_needs_no_other_file(topkp, sweep):
    printed = topkp("report", sweep, env=WITH_PAGE).stdout
    assert re.search(r"partial_sort up to k = 2\d\d, then bucket128", printed)
    assert printed.endswith(f"Open {sweep}/report.html\n")
    page = Page(sweep / "report.html")
    headings = ["What to use here", "The 2.9× check", "Time against k", "Time against p"]  # noqa: RUF001
    places = [page.text.rindex(heading) for heading in headings]
    assert places == sorted(places)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert len(page.plots) >= 3
    kernels = json.loads(topkp("list", "--json").stdout)["kernels"]
    (heap,) = (kernel["summary"] for kernel in kernels if kernel["name"] == "partial_sort")
    for explained in ("topkp is a C library", heap, "GB/s", "ns a logit"):
        assert explained in page.text
    assert "The rows of logits are synthetic." in page.text
    with (sweep / "report.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(usual_cells())
    assert float(rows[1]["median_us"]) == pytest.approx(20.4, rel=0.02)
    assert "| top-p | 32,000 | model | radix |" in (sweep / "report.md").read_text("utf-8")


def test_without_python_or_matplotlib_the_rest_succeeds(topkp, sweep, tmp_path):
    (tmp_path / "matplotlib.py").write_text("raise ImportError('No module named matplotlib')")
    for env in (NO_PAGE, {**WITH_PAGE, "PYTHONPATH": str(tmp_path)}):
        assert "pip install matplotlib jinja2" in topkp("report", sweep, env=env).stderr
        assert sorted(os.listdir(sweep)) == ["report.csv", "report.md", "sweep.json"]
    topkp("report", sweep, "--plot", tmp_path / "k.svg", env=NO_PAGE, status=1)


def test_a_failed_drawing_keeps_the_old_page(topkp, sweep, tmp_path):
    (sweep / "report.html").write_text("old")
    (tmp_path / "matplotlib.py").write_text("print('half a page'); raise OSError('broken')")
    result = topkp("report", sweep, env={**WITH_PAGE, "PYTHONPATH": str(tmp_path)}, status=1)
    assert "broken" in result.stderr
    assert (sweep / "report.html").read_text() == "old"


def test_labels_stay_text(topkp, tmp_path):
    cells = [*usual_cells(dist=HOSTILE[:24]), cell("radix", 5, k=1, dist="$\\frac$<b>")]
    folder = write_sweep(tmp_path / HOSTILE.replace("/", ""), cells, cpu=HOSTILE, command=HOSTILE)
    topkp("report", folder, env=WITH_PAGE)
    page = Page(folder / "report.html")
    assert "script" not in page.tags
    assert HOSTILE in page.text
    assert "$\\frac$<b>" in "".join(page.plots)
    with (folder / "report.csv").open() as file:
        row = next(csv.DictReader(file))
    assert row["cpu"] == "'" + HOSTILE
    assert row["sweep"].startswith("'=")
    assert not re.search(r"<|(?<!\\)[\[$]|>\|", (folder / "report.md").read_text("utf-8"))


def test_a_folder_name_that_is_not_utf8(topkp, tmp_path):
    folder = write_sweep(tmp_path / os.fsdecode(b"caf\xe9\x1b[2J"), usual_cells())
    result = topkp("report", folder, "--out", tmp_path / "out", env=NO_PAGE)
    assert "caf\N{REPLACEMENT CHARACTER}?[2J" in result.stdout


def test_several_sweeps_are_set_side_by_side(topkp, tmp_path):
    fast = write_sweep(tmp_path / "a" / "sweep", [cell("radix", 10, k=5)])
    slow = write_sweep(tmp_path / "b" / "sweep", [cell("sort", 70, k=5, isa="neon")], isas="neon")
    printed = topkp("report", fast, slow, cwd=tmp_path, env=WITH_PAGE).stdout
    assert re.search(r"k = 5 +radix +(9\.9|10\.)\d+ +sort +(69|70)\.\d", printed)
    assert "sweep (2)" in Page(tmp_path / "topkp-report" / "report.html").text
    assert os.listdir(fast) == ["sweep.json"]


def test_one_plot_as_a_file(topkp, sweep, tmp_path):
    topkp("report", sweep, "--plot", tmp_path / "k.svg", env=WITH_PAGE)
    assert ElementTree.parse(tmp_path / "k.svg").getroot().tag.endswith("svg")
    png = tmp_path / "p.png"
    topkp("report", sweep, "--plot", png, "--plot-name", "published", env=WITH_PAGE)
    assert png.read_bytes().startswith(b"\x89PNG")
    result = topkp("report", sweep, "--plot", png, "--plot-name", "x", env=WITH_PAGE, status=2)
    assert "time-against-p-top-p-32000-model" in result.stderr


def test_a_released_plot_name_gives_the_same_plot(topkp, sweep, tmp_path):
    for name in ("top-p-32000", "time-against-p-top-p-32000-model"):
        topkp(
            "report", sweep, "--plot", tmp_path / f"{name}.pdf", "--plot-name", name, env=WITH_PAGE
        )
    (figure,) = {path.read_bytes() for path in tmp_path.glob("*.pdf")}
    assert figure.startswith(b"%PDF")


def test_bad_paths_are_named_and_leave_nothing(topkp, sweep, tmp_path):
    assert "missing" in topkp("report", "missing", cwd=tmp_path, status=1).stderr
    assert "sweep.json" in topkp("report", tmp_path, status=1).stderr
    topkp("report", sweep, "--out", sweep / "sweep.json" / "out", status=1)
    assert os.listdir(tmp_path) == ["box"]


def test_a_report_never_replaces_its_input(topkp, sweep, tmp_path):
    results = (sweep / "sweep.json").read_text()
    for name, options in (("report.md", ["--out", "."]), ("a.svg", ["--plot", "./a.svg"])):
        (tmp_path / name).write_text(results)
        result = topkp("report", name, *options, cwd=tmp_path, env=WITH_PAGE, status=None)
        assert result.returncode != 0
        assert (tmp_path / name).read_text() == results
    assert not (tmp_path / "report.csv").exists()


def test_paths_can_be_pasted(topkp, sweep, tmp_path):
    out = tmp_path / "it's mine"
    printed = topkp("report", sweep, "--quiet", "--out", out, env=NO_PAGE).stdout
    assert shlex.split(printed) == ["Wrote", f"{out}/report.md", "and", f"{out}/report.csv"]


@pytest.mark.parametrize(
    ("time", "noise", "verdict", "mark"),
    [(102, 0.002, "tie", "≈ "), (102, 0.3, "inconclusive", "? "), (150, 0.002, "slower", "")],
)
def test_a_tie_is_told_from_an_unsure_lead(topkp, tmp_path, time, noise, verdict, mark):
    cells = [cell("radix", 100, k=5), cell("sort", time, k=5)]
    folder = write_sweep(tmp_path / "box", cells, sample_noise=noise)
    (winner,) = findings_of(topkp, folder)["series"][0]["winners"]
    assert winner["runner_up"]["verdict"] == verdict
    assert winner["runner_up"]["tie"] == (verdict == "tie")
    assert f" 5 {mark}{winner['kernel']} " in in_one_line(
        topkp("report", folder, env=NO_PAGE).stdout
    )


@pytest.mark.parametrize(
    ("state", "noise", "lost"), [("steady", 0.005, 0), ("busy", 0.005, 5), ("noisy", 0.4, 0)]
)
def test_every_output_says_how_steady_the_machine_was(topkp, tmp_path, state, noise, lost):
    interference = {"seconds": 10, "lost_seconds": lost, "calls": 100, "preempted_calls": lost}
    cells = [cell("radix", 100, k=5)]
    folder = write_sweep(
        tmp_path / "box", cells, sample_noise=noise, format=2, interference=interference
    )
    steadiness = findings_of(topkp, folder)["steadiness"]
    assert steadiness["state"] == state
    assert steadiness["summary"].startswith(f"The machine was {state}")
    printed = topkp("report", folder, env=WITH_PAGE).stdout
    markdown = (folder / "report.md").read_text("utf-8")
    for text in (in_one_line(printed), markdown, Page(folder / "report.html").text):
        assert steadiness["summary"] in text


def test_everyday_jobs_come_first_with_engine_beside_warm(topkp, tmp_path):
    cells = usual_cells()
    for cache, time in (("warm", 3), ("engine", 12)):
        chain = {"job": "chain", "k": 40, "p": 0.95, "cache": cache}
        cells += [cell("auto", time, **chain), cell("llama_cpp", 120, kind="peer", **chain)]
    folder = write_sweep(tmp_path / "box", cells, sample_noise=0)
    printed = topkp("report", folder, env=WITH_PAGE).stdout
    assert re.search(r"chain, k 40, .* auto +12\.0 +3\.00 +llama_cpp 10\.0", printed)
    assert printed.index("-- Everyday jobs") == printed.index("-- ")
    text = Page(folder / "report.html").text
    assert text.index("Everyday jobs") < text.index("What to use here")


def test_throughput_counts_the_dtypes_bytes(topkp, tmp_path):
    cells = [cell("radix", 16, k=5, dtype="bfloat16")]
    cells += [cell("read", 2, job="limit", kind="limit", dtype="bfloat16")]
    (series,) = findings_of(topkp, write_sweep(tmp_path / "box", cells, sample_noise=0))["series"]
    assert (series["winners"][0]["gb_per_s"], series["winners"][0]["ns_per_logit"]) == (4, 0.5)
    assert series["limit"]["gb_per_s"] == 32


def test_a_plugin_can_win_but_is_no_kernel(topkp, tmp_path):
    cells = [cell("auto", 11, k=5), cell("radix", 10, k=5), cell("mine", 2, k=5, kind="plugin")]
    cells += [cell("broken", None, k=5, kind="plugin")]
    folder = write_sweep(tmp_path / "box", cells, format=2, sample_noise=0)
    found = findings_of(topkp, folder)
    assert found["series"][0]["winners"][0]["kernel"] == "mine"
    assert found["auto"]["worst_loss"] == pytest.approx(0.1)
    markdown = (folder / "report.md").read_text("utf-8")
    assert "| rows | fastest |" in markdown
    assert "Wrong answers" in markdown
    assert "topkp check" not in markdown


def test_no_ratio_is_given_over_a_limit_too_short_to_time(topkp, tmp_path):
    cells = [cell("radix", 0.3, k=5), cell("read", 0.001, job="limit", kind="limit")]
    folder = write_sweep(tmp_path / "box", cells, sample_noise=0)
    assert findings_of(topkp, folder)["series"][0]["winners"][0]["over_limit"] is None
    assert "300" not in (folder / "report.md").read_text("utf-8").replace("0.300", "")


def test_few_interrupted_calls_get_no_share(topkp, tmp_path):
    interference = {"seconds": 10, "lost_seconds": 5, "calls": 10**6, "preempted_calls": 3}
    cells = [cell("radix", 100, k=5)]
    folder = write_sweep(tmp_path / "box", cells, format=2, interference=interference)
    assert "The few calls" in findings_of(topkp, folder)["steadiness"]["summary"]


def test_contenders_that_share_no_values_have_a_limit(topkp, tmp_path):
    cells = [cell(f"own{k}", 10, k=k) for k in range(1, 3000)]
    folder = write_sweep(tmp_path / "box", cells)
    assert "past the limit of 8,388,608" in topkp("report", folder, status=1).stderr
