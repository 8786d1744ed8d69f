"""How --plugin compiles and loads a user's file, and what it refuses."""

import json
import os
import signal

import pytest

EMPTY = """#include <topkp_plugin.h>
static void NAME(const float *logits, size_t vocab, size_t k, int32_t *ids) {}
TKP_PLUGIN_TOP_K(NAME)
"""


def offering(name):
    return EMPTY.replace("NAME", name)


@pytest.fixture
def load(topkp, tmp_path):
    """Writes a file, and lists it from its own folder. Keywords set variables."""

    def load(name, text=None, *more, status=0, **variables):
        if text is not None:
            (tmp_path / name).write_text(text)
        options = ("list", "--json", f"--plugin={name}", *more)
        return topkp(*options, cwd=tmp_path, env=os.environ | variables, status=status)

    return load


def names(listed):
    return [plugin["name"] for plugin in json.loads(listed.stdout)["plugins"]]


@pytest.mark.parametrize("name", ["mine.c", "my file.cc", "-o.c", "@it's $HOME;.c"])
def test_any_file_name_will_do_and_nothing_is_left_behind(load, tmp_path, name):
    assert names(load(name, offering("mine"), TMPDIR=str(tmp_path))) == ["mine"]
    assert [file.name for file in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(("compiler", "standard"), [("cc", "c99"), ("c++", "c++11")])
def test_the_header_is_clean_in_c_and_cpp(run, root, tmp_path, compiler, standard):
    source = tmp_path / ("forms.c" if compiler == "cc" else "forms.cpp")
    source.write_text((root / "tests/harness/measure/plugins/forms.c").read_text())
    strict = (f"-std={standard}", "-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror")
    run(compiler, *strict, "-fsyntax-only", "-I", root / "include", source)


def test_a_library_may_have_several_files_in_both_languages(load, run, root, tmp_path):
    (tmp_path / "one.c").write_text(offering("one"))
    (tmp_path / "two.cpp").write_text(offering("two"))
    for compiler, source in ("cc", "one.c"), ("c++", "two.cpp"):
        run(compiler, "-c", "-fPIC", "-I", root / "include", source, cwd=tmp_path)
    run("c++", "-shared", "one.o", "two.o", "-o", "libmine.so", cwd=tmp_path)
    listed = load("libmine.so")
    assert sorted(names(listed)) == ["one", "two"]
    assert "one was compiled without optimisation" in listed.stderr


@pytest.mark.parametrize(
    ("name", "compiler", "flags"), [("a.c", "CC", "CFLAGS"), ("a.cpp", "CXX", "CXXFLAGS")]
)
def test_the_users_compiler_and_flags_are_used(load, name, compiler, flags):
    source = offering("mine") + "int all[A + B + C + sizeof TEXT == 6 + 4 ? 1 : -1];"
    variables = {
        compiler: "cc -DA=1",
        "CPPFLAGS": "-DB=2 '-DTEXT=\"a b\"'",
        flags: "-DC=3",
        "LDFLAGS": " ",
    }
    assert load(name, source, **variables).stderr == ""
    assert "without optimisation" in load(name, **variables | {flags: "-DC=3 -O0"}).stderr
    assert "no_such" in load(name, status=1, **variables | {"LDFLAGS": "-lno_such"}).stderr
    assert f"set {compiler}" in load(name, status=1, **{compiler: "no-such-compiler"}).stderr
    assert flags in load(name, status=2, **{flags: "'-O2"}).stderr


def test_the_compilers_errors_are_shown(load):
    said = load("bad.c", offering("mine") + "int x = undeclared_name;", status=1).stderr
    assert "bad.c:4" in said
    assert "undeclared_name" in said
    assert "cannot compile bad.c" in said


@pytest.mark.parametrize(
    ("name", "text", "status", "words"),
    [
        ("missing.c", None, 1, "cannot read missing.c: No such file"),
        ("missing.so", None, 1, "cannot read missing.so: No such file"),
        (".", None, 1, "not a plain file"),
        ("empty.so", "", 1, "cannot load empty.so as a shared library"),
        ("mine.py", "print(1)\n" * 100, 1, "cannot load mine.py as a shared library"),
        ("plain.c", "int x;", 2, "plain.c offers no function"),
        ("needs.c", "void absent(void); void *x = absent;", 1, "absent"),
    ],
)
def test_what_is_no_plugin_is_refused(load, name, text, status, words):
    assert words in load(name, text, status=status).stderr


@pytest.mark.parametrize("name", ["radix", "hwy_sort", "copy", "heap", "peers"])
def test_a_name_that_is_taken_is_refused(load, name):
    assert f"'{name}' is taken" in load("mine.c", offering(name), status=2).stderr


def test_two_plugins_may_not_share_a_name(load, tmp_path):
    (tmp_path / "b.c").write_text(offering("mine"))
    said = load("a.c", offering("mine"), "--plugin", "b.c", status=2).stderr
    assert "b.c: the name 'mine' is taken" in said


def test_a_function_may_be_in_a_namespace_or_a_template(load):
    text = """#include <topkp_plugin.h>
namespace engine { template <int> void heap(const float *, size_t, size_t, int32_t *) {} }
namespace other { void sort(tkp_record *, int, int) {} }
TKP_PLUGIN_TOP_K(engine::heap<4>) TKP_PLUGIN_TOP_K_RECORDS(other::sort)
"""
    assert names(load("mine.cpp", text)) == ["engine_heap_4", "other_sort"]


def test_a_signal_while_compiling_leaves_nothing(load, tmp_path):
    variables = {"TMPDIR": str(tmp_path), "CC": "sh -c 'kill -TERM $PPID'"}
    load("mine.c", offering("mine"), status=-signal.SIGTERM, **variables)
    assert os.listdir(tmp_path) == ["mine.c"]


def on_loading(statement):
    return f"""#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
{offering("mine")}
static void farewell(void) {{ puts("goodbye"); }}
__attribute__((constructor)) static void start(void) {{ {statement}; }}
"""


@pytest.mark.parametrize(
    ("statement", "words"),
    [("abort()", "mine.c crashed"), ("exit(0)", "mine.c ended")],
)
def test_a_mishap_while_loading_names_the_file(load, statement, words):
    assert words in load("mine.c", on_loading(statement), status=1).stderr


def test_what_a_plugin_prints_stays_out_of_the_results(load):
    listed = load("mine.c", on_loading('puts("hello"); atexit(farewell)'))
    assert names(listed) == ["mine"]
    assert "hello" in listed.stderr
    assert "goodbye" in listed.stderr
