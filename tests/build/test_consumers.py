"""C and C++ programs build against the library alone, through pkg-config and Meson."""

import json
import shutil
import sys

import pytest

COMPILERS = [("gcc", "g++"), ("clang", "clang++")]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
reads_elf = pytest.mark.skipif(sys.platform != "linux", reason="reads ELF files")


@reads_elf
def test_the_library_alone_needs_nothing_of_the_harness(run, prefix, library_build):
    found = json.loads(run("meson", "introspect", "--dependencies", library_build))
    assert "sleef" in {dependency["name"] for dependency in found}
    assert not {"benchmark", "glib-2.0", "hwloc", "popt"} & {
        dependency["name"] for dependency in found
    }
    assert not (prefix / "bin").exists()
    dynamic = run("readelf", "-d", prefix / "lib/libtopkp.so")
    assert "soname: [libtopkp.so.0]" in dynamic
    assert "stdc++" not in dynamic
    assert "jansson" not in dynamic


@reads_elf
@pytest.mark.parametrize(("cc", "cxx"), COMPILERS)
@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(use, check_examples, root, tmp_path, cc, cxx, static):
    flags = use("pkg-config", "--cflags", "--libs", *["--static"] * static, "topkp").split()
    if static:
        flags[flags.index("-ltopkp")] = "-l:libtopkp.a"
    for compiler, standard, source in (
        (cc, "-std=c99", root / "examples/sampling_loop.c"),
        (cc, "-std=c99", root / "examples/serve_request.c"),
        (cxx, "-std=c++11", root / "examples/log_probabilities.cpp"),
    ):
        use(compiler, standard, *STRICT, source, *flags, "-o", tmp_path / source.stem)
        assert ("libtopkp" in use("readelf", "-d", tmp_path / source.stem)) != static
    check_examples(use, tmp_path)


def test_the_profile_library(use, tmp_path):
    source = tmp_path / "profile.cpp"
    source.write_text(
        "#include <topkp_profile.h>\n"
        'int main() { tkp_profile *p; return tkp_profile_parse("[", 1, &p, 0) == TKP_OK; }\n'
    )
    flags = use("pkg-config", "--cflags", "--libs", "topkp-profile").split()
    use("g++", *STRICT, source, *flags, "-o", tmp_path / "profile")
    use(tmp_path / "profile")


@pytest.mark.parametrize(
    ("cc", "cxx"), [pytest.param(*COMPILERS[0], marks=pytest.mark.heavy), COMPILERS[1]]
)
def test_meson_subproject(run, unoptimised, check_examples, root, tmp_path, cc, cxx):
    parent = shutil.copytree(root / "examples", tmp_path / "examples") / "meson"
    (parent / "subprojects").mkdir()
    (parent / "subprojects/topkp").symlink_to(root)
    build = tmp_path / "build"
    run("meson", "setup", "--force-fallback-for=topkp", build, parent, CC=unoptimised(cc), CXX=cxx)
    run("meson", "compile", "-C", build)
    check_examples(run, build)

    # The parent's build is a debug one: the kernels must be fast all the same.
    commands = json.loads((build / "compile_commands.json").read_text())
    kernels = [entry["command"].split() for entry in commands if "src/kernels" in entry["file"]]
    levels = {[flag for flag in command if flag.startswith("-O")][-1] for command in kernels}
    assert levels in ({"-O2"}, {"-O3"})
    assert not any("src/harness" in entry["file"] for entry in commands)
