"""`topkp report` on made-up studies of a setting or another axis."""

import csv
import json
import re

import pytest
from made_up import BEST_COUNT, BUCKET_COUNTS, bucket_cells, cell, write_study, write_sweep
from pages import NO_PAGE, WITH_PAGE, Page, in_one_line


@pytest.fixture
def sweep(tmp_path):
    return write_sweep(tmp_path / "sweep", bucket_cells("bucket128", "kernel"))


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study", bucket_cells("llama_bucket", "peer"))


def legend_order(text):
    return [int(n.replace(",", "")) for n in re.findall(r"([\d,]+) buckets", text)]


@pytest.mark.parametrize("width", [50, 80, 140])
def test_thirteen_settings_fit_the_terminal(topkp, sweep, study, width):
    for folder in (sweep, study):
        options = {"cwd": folder, "env": NO_PAGE | {"COLUMNS": str(width)}}
        printed = topkp("report", ".", **options).stdout
        assert max(map(len, printed.splitlines())) <= width
        assert f"is {BEST_COUNT} buckets" in in_one_line(printed)


def test_a_sweep_names_the_best_setting(topkp, sweep):
    found = json.loads(topkp("report", sweep, "--json", env=WITH_PAGE).stdout)["sweeps"][0]
    (best,) = found["best_settings"]
    assert (best["best"]["buckets"], best["baseline"]["buckets"]) == (BEST_COUNT, 128)
    assert best["verdict"] == "faster"
    page = Page(sweep / "report.html")
    legend = page.text.split("Lower is faster")[1]
    assert legend_order(legend) == BUCKET_COUNTS
    assert any("bucket count" in plot for plot in page.plots)
    assert legend_order(page.plots[-1]) == BUCKET_COUNTS  # the heat map
    html = (sweep / "report.html").read_text("utf-8").split('class="legend"')[1].split("</ul>")[0]
    assert len(set(re.findall(r"color: (#\w+)", html))) == len(BUCKET_COUNTS) + 1


def test_a_study_gives_the_threshold_at_each_setting(topkp, study):
    found = json.loads(topkp("report", study, "--json", env=NO_PAGE).stdout)["sweeps"][0]["study"]
    assert found["varied"] == ["buckets"]
    thresholds = {answer["buckets"]: answer["crossover"] for answer in found["duels"]}
    assert list(thresholds) == BUCKET_COUNTS
    assert thresholds[BEST_COUNT]["threshold"] == pytest.approx(100, rel=0.05)
    assert thresholds[128]["threshold"] == pytest.approx(150, rel=0.05)
    row = "| 128 | k = {threshold} | {low}\N{EN DASH}{high} |".format(**thresholds[128])
    assert row in (study / "report.md").read_text("utf-8")


def test_a_study_plots_the_threshold_against_each_axis(topkp, tmp_path):
    ranges = [(-10, 10), (-20, 40)]
    cells = [
        each
        for vocab in (32000, 65536)
        for each in bucket_cells("llama_bucket", "peer", [64, 512], ranges, vocab=vocab)
    ]
    never = [(axes, time * 9 if axes.get("bucket_count") == 64 else time) for axes, time in cells]
    folder = write_study(tmp_path / "study", never)
    assert "64 -10..10 never" in in_one_line(topkp("report", folder, env=WITH_PAGE).stdout)
    page = Page(folder / "report.html")
    for title in ("bucket count", "bucket range", "vocabulary"):
        assert f"Threshold against {title}" in page.text
        assert any(title in plot and "switch after k" in plot for plot in page.plots)
    assert "none" in page.plots[0]


def test_any_numeric_axis_can_be_x(topkp, tmp_path):
    cells = [
        cell("radix", 10 * entropy + k, k=k, entropy=entropy)
        for entropy in (0.5, 2, 8)
        for k in (1, 40)
    ]
    folder = write_sweep(tmp_path / "box", cells, format=2)
    topkp("report", folder, "--plot-x", "entropy", env=WITH_PAGE)
    page = Page(folder / "report.html")
    assert "entropy" in page.plots[0]
    name = "time-against-entropy-top-k-32000-k-40-model"
    assert name in page.text
    topkp("report", folder, "--plot", tmp_path / "a.svg", "--plot-name", name, env=WITH_PAGE)
    with (folder / "report.csv").open() as file:
        row = next(csv.DictReader(file))
    assert row["entropy"] == "0.5"
    assert float(row["low_us"]) < float(row["median_us"]) < float(row["high_us"])


def test_an_x_that_cannot_be_plotted_is_refused(topkp, sweep):
    assert "buckets" in topkp("report", sweep, "--plot-x", "dist", status=2).stderr
    result = topkp("report", sweep, "--plot-x", "batch", env=WITH_PAGE, status=2)
    assert "several values of batch" in result.stderr


def test_a_study_without_a_threshold_leads_with_its_speed_ups(topkp, tmp_path):
    cells = [
        cell(name, time, k=k, kind="peer", entropy=entropy)
        for name, time in (("llama_heap", 10), ("llama_bucket", 30))
        for k in (4, 64)
        for entropy in (1, 5)
    ]
    folder = write_study(tmp_path / "study", cells)
    topkp("report", folder, env=WITH_PAGE)
    text = Page(folder / "report.html").text
    assert "Speed-up against k" in text
    assert "Threshold against" not in text


def test_a_heat_map_of_very_many_settings_keeps_the_fastest(topkp, tmp_path):
    cells = [
        cell("bucket128", 500 - count, k=k, bucket_count=count)
        for count in range(1, 131)
        for k in (4, 64)
    ]
    folder = write_sweep(tmp_path / "sweep", cells, sample_noise=0)
    topkp("report", folder, env=WITH_PAGE)
    page = Page(folder / "report.html")
    assert "the fastest 128 settings" in page.text
    (heat_map,) = (plot for plot in page.plots if "130 buckets" in plot)
    assert ", 3 buckets" in heat_map
    assert ", 2 buckets" not in heat_map
