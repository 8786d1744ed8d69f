"""The shipped rows, and the script that captures them."""

import json
import subprocess
import sys

import numpy as np
import pytest


@pytest.mark.parametrize("name", ["smollm2", "gpt2", "mbert"])
def test_halves_are_equal_apart_and_credited(root, name):
    halves = []
    for half in ["tuning", "validation"]:
        rows = np.load(root / f"datasets/{name}.{half}.npy")
        record = json.loads((root / f"datasets/{name}.{half}.json").read_text())
        assert rows.dtype == np.float32
        assert len(rows) == len(record["rows"]) == 16
        assert record["licence"]
        assert f"{record['model']} datasets/texts/{half} " in record["command"]
        halves.append({row.tobytes() for row in rows})
    assert len(halves[0] | halves[1]) == 32


def test_datasets_stay_within_their_budget(root):
    assert sum(path.stat().st_size for path in (root / "datasets").rglob("*")) <= 32_000_000


@pytest.mark.heavy
def test_capture_gives_the_shipped_rows_again(root, tmp_path):
    out = tmp_path / "rows.npy"
    script = [sys.executable, root / "scripts/capture_logits.py", "openai-community/gpt2"]
    subprocess.run([*script, root / "datasets/texts/tuning", "--out", out], check=True)
    # Another processor rounds differently, and may then pick a step of almost the same entropy.
    close = np.abs(np.load(out) - np.load(root / "datasets/gpt2.tuning.npy")).max(1) < 0.01
    assert close.sum() >= 12
