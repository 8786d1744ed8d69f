"""Other builds of libtopkp, which `topkp compare` loads beside each other."""

import json

import pytest

SMALL = ("--vocab", 600, "--dist", "model", "--json")

# Stands in for the first release, which has no edits and a shorter tkp_params. It hands drawing on
# to the real library, and writes no answer for top-k.
FIRST_RELEASE = """
#include <dlfcn.h>
#include <stddef.h>
typedef void *word;
static int forward(const char *name, word a, word b, word c, word d, word e, word f, word g) {
    int (*real)(word, word, word, word, word, word, word) = dlsym(dlopen(REAL, RTLD_NOW), name);
    return real(a, b, c, d, e, f, g);
}
const char *tkp_version(void) { return "0.1.0"; }
const char *tkp_kernel_name(size_t index) { return index ? NULL : "sort"; }
int tkp_context_create(word a, word b, word c) { return forward(__func__, a, b, c, 0, 0, 0, 0); }
void tkp_context_destroy(word a) { forward(__func__, a, 0, 0, 0, 0, 0, 0); }
int tkp_sample(word a, word b, size_t *params, word d, word e, word f, word g) {
    int is_own_version = tkp_version()[2] == '1';
    return *params == 56 && is_own_version ? forward(__func__, a, b, params, d, e, f, g) : 1;
}
int tkp_top_k(void) { return 0; }
int tkp_apply(void) { return 1; }
int tkp_softmax(void) { return 1; }
int tkp_cumsum(void) { return 1; }
"""


@pytest.fixture(scope="module")
def library(build_dir):
    folder = build_dir / "src/core"
    return next(path for path in folder.glob("libtopkp.*") if path.suffix in (".so", ".dylib"))


@pytest.fixture
def build(run, library, tmp_path):
    def build(source):
        (tmp_path / "other.c").write_text(source)
        flags = ("-shared", "-fPIC", f'-DREAL="{library}"')
        run("cc", *flags, "other.c", "-o", "other.so", "-ldl", cwd=tmp_path)
        return tmp_path / "other.so"

    return build


def compare(topkp, before, after, *options, **keywords):
    return topkp("compare", before, after, *SMALL, *options, **keywords)


def test_one_path_may_stand_on_both_sides(topkp, library):
    options = ("--job", "request", "--kernel", "auto", "--batch", 3)
    compared = json.loads(
        compare(topkp, library.name, library.name, *options, cwd=library.parent).stdout
    )
    assert compared["before"]["cell_count"] == compared["after"]["cell_count"] > 0


def test_an_older_build_gets_only_what_it_knows(topkp, library, build):
    options = ("--job", "chain,request", "--kernel", "auto,sort,radix")
    compared = json.loads(compare(topkp, build(FIRST_RELEASE), library, *options).stdout)
    assert compared["before"]["build"]["version"] == "0.1.0"
    timed = [cell for cell in compared["cells"] if cell["before"] and cell["after"]]
    assert [(cell["job"], cell["contender"]) for cell in timed] == [
        ("chain", "auto"),
        ("chain", "sort"),
    ]
    assert timed == compared["cells"]


def test_it_is_the_other_build_that_runs(topkp, library, build):
    options = ("--job", "top_k", "--k", 5, "--kernel", "auto", "--fail-on-regression")
    compared = compare(topkp, library, build(FIRST_RELEASE), *options, status=1)
    assert [cell["verdict"] for cell in json.loads(compared.stdout)["cells"]] == ["wrong"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("int x;", "other.so is no build of libtopkp"),
        (FIRST_RELEASE.replace('return "0.1.0"', "__builtin_trap()"), "other.so crashed"),
    ],
    ids=["foreign", "crashing"],
)
def test_what_is_no_libtopkp_is_refused(topkp, library, build, source, words):
    refusal = compare(topkp, library, build(source), status=None)
    assert refusal.returncode != 0
    assert words in refusal.stderr
