"""scripts/check-layers, on copies of the source with one wrong include."""

import shutil
import subprocess

import pytest


@pytest.mark.parametrize(
    ("file", "header", "status"),
    [
        ("harness/plan/grid.c", "harness/measure/schedule.h", 0),
        ("harness/analysis/series.c", "harness/measure/schedule.h", 1),
        ("harness/model/cell.c", "../plan/grid.h", 1),
        ("core/context.c", "harness/util/text.h", 1),
    ],
)
def test_folders_include_one_way(root, tmp_path, file, header, status):
    shutil.copytree(root / "src", tmp_path / "src")
    with (tmp_path / "src" / file).open("a") as source:
        source.write(f'#include "{header}"\n')
    checked = subprocess.run(
        [root / "scripts/check-layers", tmp_path], capture_output=True, check=False
    )
    assert checked.returncode == status
