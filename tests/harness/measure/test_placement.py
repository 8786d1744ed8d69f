"""Kinds of core, on made-up hybrid CPUs that hwloc reads from a file."""

import json
import os

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="nothing is pinned")

P = {"CoreType": "IntelCore", "FrequencyMaxMHz": 5000}
FAVOURED = {"CoreType": "IntelCore", "FrequencyMaxMHz": 5100}
E = {"CoreType": "IntelAtom", "FrequencyMaxMHz": 3800}
LOW_POWER = {"CoreType": "IntelAtom", "FrequencyMaxMHz": 2500}
METEOR_LAKE = [E, FAVOURED, LOW_POWER, P]
TINY = ("--quick", "--vocab", 500, "--k", 5, "--kernel", "radix")


def cpuset(*cpus):
    bits = sum(1 << cpu for cpu in cpus)
    return ",".join(
        f"0x{bits >> shift & 0xFFFFFFFF:08x}" for shift in range(max(cpus) // 32 * 32, -1, -32)
    )


def sets(*cpus):
    cpus = cpuset(*cpus)
    return f'cpuset="{cpus}" complete_cpuset="{cpus}" nodeset="0x1" complete_nodeset="0x1"'


def cpukind(cpu, facts):
    rank = f' forced_efficiency="{facts["rank"]}"' if "rank" in facts else ""
    infos = [f'<info name="{name}" value="{value}"/>' for name, value in facts.items()]
    return f'<cpukind cpuset="{cpuset(cpu)}"{rank}>{"".join(infos)}</cpukind>'


@pytest.fixture
def hybrid(tmp_path):
    """The environment of a CPU with these cores. Those at the places in `real` are CPUs that exist,
    in rising order; with none, nothing can be pinned."""

    def hybrid(cores, real=()):
        usable = sorted(os.sched_getaffinity(0))
        if len(usable) < len(real):
            pytest.skip("too few CPUs")
        cpus = [
            usable[real.index(place)] if place in real else usable[-1] + 1 + place
            for place in range(len(cores))
        ]
        units = [f'<object type="PU" os_index="{cpu}" {sets(cpu)}/>' for cpu in sorted(cpus)]
        (tmp_path / "cpu.xml").write_text(
            '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE topology SYSTEM "hwloc2.dtd">\n'
            f'<topology version="2.0">\n<object type="Machine" os_index="0" {sets(*cpus)} '
            f'allowed_cpuset="{cpuset(*cpus)}" allowed_nodeset="0x1">'
            f'<object type="NUMANode" os_index="0" {sets(*cpus)}/>{"".join(units)}</object>'
            f"{''.join(map(cpukind, cpus, cores))}</topology>"
        )
        return os.environ | {
            "HWLOC_XMLFILE": str(tmp_path / "cpu.xml"),
            "HWLOC_THISSYSTEM": "1" if real else "0",
        }

    return hybrid


def machine(topkp, environment, *options):
    return json.loads(topkp("list", "--json", *options, env=environment).stdout)["machine"]


@pytest.mark.parametrize(
    ("cores", "kinds"),
    [
        (METEOR_LAKE, ["efficiency", "performance", "low-power", "performance"]),
        ([{"FrequencyMaxMHz": 5000}, {"FrequencyMaxMHz": 5100}], ["", ""]),
        ([{"FrequencyMaxMHz": 5100}, {"FrequencyMaxMHz": 3300}], ["performance", "efficiency"]),
        ([{"rank": 1}, {"rank": 0}], ["performance", "efficiency"]),
        (
            [{"FrequencyMaxMHz": 2000, "LinuxCapacity": capacity} for capacity in (1024, 400)],
            ["performance", "efficiency"],
        ),
        ([{"CoreType": "IntelCore"}, E], ["performance", "efficiency"]),
        ([{"Design": "one"}, {"Design": "other"}], ["kind-1", "kind-2"]),
    ],
)
def test_each_kind_of_core_has_its_own_name(topkp, hybrid, cores, kinds):
    found = [machine(topkp, hybrid(cores, [place]))["core_kind"] for place in range(len(cores))]
    assert found == kinds


@pytest.mark.parametrize(
    ("options", "which", "kind"),
    [([], 1, "efficiency"), (["--cpu", "low-power"], 0, "low-power")],
)
def test_the_fastest_usable_kind_is_the_default(topkp, hybrid, options, which, kind):
    found = machine(topkp, hybrid(METEOR_LAKE, [2, 0]), *options)
    cpu = sorted(os.sched_getaffinity(0))[which]
    assert (found["cpu_index"], found["core_kind"], found["pinned"]) == (cpu, kind, True)


@pytest.mark.parametrize(
    ("cores", "cpu", "words"),
    [
        (METEOR_LAKE, "performance", "may use only CPUs"),
        (METEOR_LAKE, "turbo", "performance, efficiency, low-power"),
        ([P, FAVOURED], "efficiency", "one kind of core"),
        ([P, FAVOURED], "0.5", "--cpu"),
    ],
)
def test_a_core_that_cannot_be_had_is_refused(topkp, hybrid, cores, cpu, words):
    assert words in topkp("list", "--cpu", cpu, env=hybrid(cores, [0]), status=2).stderr


@pytest.mark.parametrize("options", [[], ["--cpu", "efficiency"]])
def test_no_kind_is_claimed_where_pinning_fails(topkp, hybrid, tmp_path, options):
    out = tmp_path / "out"
    said = topkp("sweep", "--out", out, *TINY, *options, env=hybrid(METEOR_LAKE)).stderr
    assert "cannot be pinned" in said
    assert ("--cpu efficiency has no effect" in said) == bool(options)
    saved = json.loads((out / "sweep.json").read_text())["context"]["topkp"]["machine"]
    assert (saved["core_kind"], saved["pinned"]) == ("", False)


def test_a_sweep_does_not_resume_on_another_kind_of_core(topkp, hybrid, tmp_path):
    sweep = ("sweep", "--out", tmp_path / "out", *TINY)
    topkp(*sweep, env=hybrid(METEOR_LAKE, [1]))
    topkp(*sweep, "--resume", env=hybrid(METEOR_LAKE, [3]))
    refusal = topkp(*sweep, "--resume", env=hybrid(METEOR_LAKE, [0]), status=None)
    assert refusal.returncode != 0
    assert "core" in refusal.stderr


def test_a_profile_records_the_kind_of_core(topkp, hybrid, tmp_path):
    topkp("tune", *TINY, "--out", tmp_path / "profile", env=hybrid(METEOR_LAKE, [0]))
    assert json.loads((tmp_path / "profile").read_text())["machine"]["core"] == "efficiency"
