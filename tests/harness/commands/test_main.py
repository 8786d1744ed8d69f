"""What holds for the topkp program whichever command it runs."""

import numpy as np
import pytest


def test_every_listed_command_has_help(topkp):
    listed = [line.split()[0] for line in topkp("--help").stdout.splitlines() if line[:2] == "  "]
    commands = [name for name in listed if name != "topkp"]
    assert len(commands) >= 12
    for command in commands:
        assert f"topkp {command} " in topkp(command, "--help").stdout
        assert "unknown option '--nonsense'" in topkp(command, "--nonsense", status=2).stderr


@pytest.mark.parametrize("option", ["--seed", "--rounds"])
def test_check_refuses_what_one_case_would_ignore(topkp, option):
    assert option in topkp("check", "--case", "9:1", option, 1, status=2).stderr


def test_linking_with_fast_math_does_not_flush_denormals(build_dir, run, tmp_path):
    program = build_dir / "tests/harness/commands/topkp_fast_math"
    if not program.exists():
        pytest.skip("the build has no tests")
    np.save(tmp_path / "tiny.npy", [1e-40, 2e-40])
    assert run(program, "top-k", tmp_path / "tiny.npy", "-k", 1).startswith("1:2.000")
