"""Prints one table as CSV. benchmarks/harness/run builds the program, and lists the tables."""

import csv
import sys

import advice
import noise
import targets

TABLES = {
    "targets": targets.headline,
    "other-rows": targets.other_rows,
    "engine": advice.engine,
    "thresholds": advice.thresholds,
    "tune": advice.tune,
    "reproduce": advice.reproduce,
    "variations": advice.variations,
    "buckets": advice.buckets,
    "noise": noise.rates,
}

if len(sys.argv) != 2 or sys.argv[1] not in TABLES:
    sys.exit(f"expected one of {', '.join(TABLES)}")
csv.writer(sys.stdout, lineterminator="\n").writerows(TABLES[sys.argv[1]]())
