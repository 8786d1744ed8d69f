# shellcheck shell=bash
# Counts tests and checks. A script that calls others shares its count with them through a file.

if [ -z "${TOPKP_TALLY:-}" ]; then
    TOPKP_TALLY=$(mktemp)
    export TOPKP_TALLY
    trap 'finish $?' EXIT
fi

# record passed|failed|skipped COUNT WHAT
record() { [ "$2" = 0 ] || echo "$*" >> "$TOPKP_TALLY"; }

total() { awk -v kind="$1" '$1 == kind { sum += $2 } END { print sum + 0 }' "$TOPKP_TALLY"; }

# check WHAT COMMAND...: one command is one check.
check() {
    local what=$1
    shift
    if "$@"; then record passed 1 "$what"; else record failed 1 "$what"; fi
}

# cannot_run WHAT WHY: a skip on a developer's machine, a failure in CI.
cannot_run() {
    if [ -n "${CI:-}" ]; then record failed 1 "$1: $2"; else record skipped 1 "$1: $2"; fi
}

# lacks_conda WHAT: only x86 must have conda-forge's packages; not every mirror has their Arm builds.
lacks_conda() {
    local what=$1 why="conda-forge's packages could not be installed"
    if [ "$(uname -m)" = x86_64 ]; then cannot_run "$what" "$why"; else record skipped 1 "$what: $why"; fi
}

occurrences() { { grep -oE "$1" "$2" 2> /dev/null || true; } | awk 'END { print NR }'; }

# count_tests WHAT REPORT COMMAND...: counts the tests in the JUnit report that the command writes.
count_tests() {
    local what=$1 report=$2 status=0 all failed skipped
    shift 2
    rm -f "$report"
    "$@" || status=$?
    all=$(occurrences '<testcase ' "$report")
    failed=$(occurrences '<(failure|error)[ />]' "$report")
    skipped=$(occurrences '<skipped[ />]' "$report")
    record passed $((all - failed - skipped)) "$what"
    record skipped "$skipped" "$what"
    record failed "$failed" "$what"
    if [ "$failed" = 0 ] && { [ "$status" != 0 ] || [ "$all" = 0 ]; }; then
        record failed 1 "$what: did not run"
    fi
}

finish() {
    local failed
    [ "$1" = 0 ] || record failed 1 "${0##*/} stopped with status $1"
    failed=$(total failed)
    echo
    grep -v '^passed' "$TOPKP_TALLY" || true
    echo "$(total passed) passed, $failed failed"
    rm -f "$TOPKP_TALLY"
    exit $((failed > 0))
}
