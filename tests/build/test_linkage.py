"""The library is a good guest: what it exports, links and calls."""

import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads ELF files")


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def symbols(path, *options):
    """Each symbol's name, without its version, and its kind as nm spells it."""
    lines = (line.split() for line in output_of("nm", "-P", *options, path).splitlines())
    return {words[0].split("@")[0]: words[1] for words in lines if len(words) > 1}


@pytest.fixture
def shared(build_dir):
    return build_dir / "src/core/libtopkp.so"


@pytest.fixture
def static(build_dir):
    return build_dir / "src/core/libtopkp.a"


def test_exports_exactly_the_header(root, shared):
    header = (root / "include/topkp.h").read_text()
    declared = set(re.findall(r"^TKP_API [^(]*?(tkp_\w+)\(", header, re.MULTILINE))
    assert "tkp_sample" in declared
    # GNU ld lists the bounds of the hot sections here, although they are hidden.
    listed = symbols(shared, "-D", "--defined-only")
    assert {name for name in listed if not re.match("__(start|stop)_tkp_", name)} == declared


def test_static_library_keeps_to_its_prefix(static):
    names = symbols(static, "-g", "--defined-only")
    assert "tkp_sample" in names
    assert [name for name in names if not name.startswith("tkp_")] == []


def test_links_no_harness_library_and_no_cpp_runtime(shared):
    needed = set(re.findall(r"NEEDED.*\[(?:lib)?([^.]+)", output_of("readelf", "-d", shared)))
    assert "c" in needed
    allowed = {"c", "m", "pthread", "sleef", "pthreadpool"}
    assert {name for name in needed if not name.startswith("ld-linux")} <= allowed


def test_never_prints_exits_or_reads_the_environment(shared):
    forbidden = r"_*(v?f?printf|f?puts|putchar|f?write|perror|exit|abort|assert_fail|.*getenv"
    forbidden += r"|f?open(64)?|mmap(64)?|realloc|posix_memalign|strdup)(_chk)?"
    called = symbols(shared, "-D", "--undefined-only")
    assert "free" in called
    assert [name for name in called if re.fullmatch(forbidden, name)] == []


def test_calls_no_name_that_sleef_4_dropped(shared):
    called = [name for name in symbols(shared, "-D", "--undefined-only") if "Sleef" in name]
    assert called
    assert [name for name in called if re.search("_[cf]inz_|nofma", name)] == []


def test_has_no_mutable_globals(static):
    objects = re.findall(r" O (\S+)\s+\S+ (.+)", output_of("objdump", "-t", static))
    assert objects
    writable = r"\.t?(data|bss)(?!\.rel\.ro)"
    assert [name for section, name in objects if re.match(writable, section)] == []
