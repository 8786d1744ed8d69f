"""C and C++ programs build against the library alone, in each of the usual ways."""

import itertools
import json
import shutil

import pytest

COMPILERS = [("gcc", "g++"), ("clang", "clang++")]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


@pytest.fixture(scope="module")
def prefix(run, root, build_dir, tmp_path_factory):
    """The library without the harness, installed."""
    prefix, build = tmp_path_factory.mktemp("prefix"), build_dir / "library-alone"
    options = ["-Dharness=disabled", "-Dprofile=true", "-Dllama=disabled", "--libdir=lib"]
    again = ["--reconfigure"] if (build / "build.ninja").exists() else []
    run("meson", "setup", *again, build, root, f"--prefix={prefix}", *options)
    run("meson", "install", "-C", build)
    return prefix


@pytest.fixture(scope="module")
def use(run, prefix):
    """Like `run`, with the prefix known to pkg-config and the loader."""
    paths = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig", "LD_LIBRARY_PATH": prefix / "lib"}
    return lambda *command, **variables: run(*command, **paths, **variables)


def check_examples(run, folder):
    tokens = [0, *map(int, run(folder / "sampling_loop").split())]
    steps = [after - before for before, after in itertools.pairwise(tokens)]
    assert len(steps) == 16
    assert len(set(steps)) > 1
    assert set(steps) <= set(range(1, 11))  # the example's nucleus
    lines = run(folder / "log_probabilities").splitlines()
    assert lines[0] == "token 3"
    assert [line.split()[0] for line in lines[1:]] == ["3", "6", "1", "4"]


def test_the_library_alone_needs_nothing_of_the_harness(run, prefix, build_dir):
    found = json.loads(run("meson", "introspect", "--dependencies", build_dir / "library-alone"))
    assert "sleef" in {dependency["name"] for dependency in found}
    assert not {"benchmark", "hwloc", "popt"} & {dependency["name"] for dependency in found}
    assert not (prefix / "bin").exists()
    dynamic = run("readelf", "-d", prefix / "lib/libtopkp.so")
    assert "soname: [libtopkp.so.0]" in dynamic
    assert "stdc++" not in dynamic
    assert "jansson" not in dynamic


@pytest.mark.parametrize(("cc", "cxx"), COMPILERS)
@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(use, root, tmp_path, cc, cxx, static):
    flags = use("pkg-config", "--cflags", "--libs", *["--static"] * static, "topkp").split()
    if static:
        flags[flags.index("-ltopkp")] = "-l:libtopkp.a"
    for compiler, standard, source in (
        (cc, "-std=c99", root / "examples/sampling_loop.c"),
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


@pytest.mark.parametrize(("cc", "cxx"), COMPILERS)
def test_cmake(use, root, tmp_path, cc, cxx):
    use("cmake", "-G", "Ninja", "-S", root / "examples/cmake", "-B", tmp_path, CC=cc, CXX=cxx)
    use("cmake", "--build", tmp_path)
    check_examples(use, tmp_path)


@pytest.mark.parametrize(
    ("cc", "cxx"), [pytest.param(*COMPILERS[0], marks=pytest.mark.heavy), COMPILERS[1]]
)
def test_meson_subproject(run, root, tmp_path, cc, cxx):
    parent = shutil.copytree(root / "examples", tmp_path / "examples") / "meson"
    (parent / "subprojects").mkdir()
    (parent / "subprojects/topkp").symlink_to(root)
    build = tmp_path / "build"
    run("meson", "setup", "--force-fallback-for=topkp", build, parent, CC=cc, CXX=cxx)
    run("meson", "compile", "-C", build)
    check_examples(run, build)

    # The parent's build is a debug one: the kernels must be fast all the same.
    commands = json.loads((build / "compile_commands.json").read_text())
    kernels = [entry["command"].split() for entry in commands if "src/kernels" in entry["file"]]
    levels = {[flag for flag in command if flag.startswith("-O")][-1] for command in kernels}
    assert levels in ({"-O2"}, {"-O3"})
    assert not any("src/harness" in entry["file"] for entry in commands)
