"""topkp check. The kernels themselves get a longer run in test_agreement.c."""

import json

import pytest


def test_checks_every_kernel(topkp):
    outcome = json.loads(topkp("check", "--json").stdout)
    assert outcome["ok"]
    assert outcome["rows"] > 600
    kernels = {entry["kernel"] for entry in outcome["kernels"]}
    assert kernels >= {"sort", "partial_sort", "bucket128", "radix", "auto"}
    assert all(entry["answers"] > 0 and entry["wrong"] == 0 for entry in outcome["kernels"])


def test_replays_one_case_on_one_kernel(topkp):
    lines = topkp("check", "--case", "5000:7", "--kernel", "radix", "--isa", "scalar").stdout
    table = [line.split() for line in lines.splitlines()[:3]]
    assert [row[:2] for row in table[1:]] == [["radix", "scalar"], ["auto", "scalar"]]
    assert "all kernels agree" in lines


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--kernel", "quick", "quick"),
        ("--isa", "mmx", "mmx"),
        ("--rounds", "0", "--rounds"),
        ("--case", "0:1", "VOCAB:SEED"),
        ("--case", "4194305:1", "VOCAB:SEED"),
        ("--case", "100", "VOCAB:SEED"),
    ],
)
def test_wrong_usage_gets_one_line(topkp, option, value, cause):
    result = topkp("check", option, value, status=2)
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) == 1
    assert cause in result.stderr
