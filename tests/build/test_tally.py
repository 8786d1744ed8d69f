"""The scripts never count a failure as a pass."""

import shutil
import subprocess

import pytest

PASSED = '<testcase name="a"/>'
FAILED = '<testcase name="b"><failure message="no"/></testcase>'
SKIPPED = '<testcase name="c"><skipped/></testcase>'


def run_bash(root, tmp_path, script, path="/usr/bin:/bin"):
    return subprocess.run(
        [shutil.which("bash"), "-c", f"set -euo pipefail; {script}"],
        cwd=root,
        env={"PATH": path, "TOPKP_CACHE": str(tmp_path), "REPORT": str(tmp_path / "report.xml")},
        capture_output=True,
        text=True,
        check=False,
    )


def suite(report, status):
    return f"""runner() {{ echo '{report}' > "$REPORT"; return {status}; }}
               count_tests suite "$REPORT" runner"""


@pytest.mark.parametrize(
    ("script", "passed", "failed"),
    [
        ("check a true; check b true", 2, 0),
        ("check a false; check b true", 1, 1),
        ("check a true; false; check b true", 1, 1),
        ("bash -c 'source scripts/lib/tally.sh; check a false'; check b true", 1, 1),
        ("cannot_run a why; CI=true cannot_run b why", 0, 1),
        (suite(PASSED * 3 + SKIPPED, 0), 3, 0),
        (suite(PASSED + FAILED * 2, 1), 1, 2),
        (suite(PASSED, 139), 1, 1),
        (suite("", 0), 0, 1),
    ],
)
def test_tally(root, tmp_path, script, passed, failed):
    result = run_bash(root, tmp_path, f"source scripts/lib/tally.sh; {script}")
    assert result.stdout.splitlines()[-1] == f"{passed} passed, {failed} failed"
    assert result.returncode == (failed > 0)
