"""topkp reproduce. No test here asserts a time."""

import json


def test_reproduce_gives_the_published_points_and_a_verdict(topkp):
    result = json.loads(topkp("reproduce", "--quick", "--json").stdout)
    rows = {(row["vocab"], row["k"]): row for row in result["rows"]}
    assert len(rows) == 20
    assert rows[32000, 8000]["published"] == 2.927
    assert rows[128256, 8000]["published"] is None
    assert [key for key, row in rows.items() if row["fallback"]] == [(32000, 100), (128256, 100)]
    assert all(0 < row["low"] <= row["speedup"] <= row["high"] for row in rows.values())
    headline = result["headline"]
    assert headline["speedup"] == rows[32000, 8000]["speedup"]
    shares = [headline[end] / 2.927 for end in ("low", "high")]
    ends = {"below" if s < 0.85 else "exceeds" if s > 1.15 else "matches" for s in shares}
    assert headline["verdict"] == (ends.pop() if len(ends) == 1 else "unclear")
    assert {"uniform", "gpt2", "smollm2"} <= {row["dist"] for row in result["other_rows"]}
    assert [crossover["vocab"] for crossover in result["crossovers"]] == [32000, 128256]
