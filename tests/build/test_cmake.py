"""find_package, add_subdirectory and FetchContent all give topkp::topkp."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

PROFILE_PROGRAM = """
#include <topkp_profile.h>
int main(void) {
    tkp_profile *profile;
    return !tkp_version() || tkp_profile_parse("[", 1, &profile, 0) == TKP_OK;
}
"""
# With these CMake finds no header, as on a machine without SLEEF.
FIND_NO_HEADERS = ["-DCMAKE_FIND_ROOT_PATH=/nowhere", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]


@pytest.fixture(scope="module")
def cmake(run):
    """Configures and builds a project, and returns what configuring printed."""

    def cmake(source, build, *options, **variables):
        output = run("cmake", "-G", "Ninja", "-S", source, "-B", build, *options, **variables)
        run("cmake", "--build", build)
        return output

    return cmake


def write_project(folder, body, source=""):
    folder.mkdir(exist_ok=True)
    (folder / "main.c").write_text(source)
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.18)\nproject(parent C)\n{body}\n"
    )
    return folder


@pytest.fixture(scope="module")
def embedded(cmake, unoptimised, root, tmp_path_factory):
    """The examples with topkp as a subdirectory, in a parent whose flags would harm it."""
    build = tmp_path_factory.mktemp("embedded")
    parent = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS=-ffast-math", "-DCMAKE_UNITY_BUILD=ON"]
    ours = [f"-DTOPKP_CHECKOUT={root}", "-DTOPKP_PROFILE=ON", "-DTOPKP_INSTALL=ON"]
    parent.append("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    cmake(root / "examples/cmake", build, *parent, *ours, CC=unoptimised("cc"))
    return build


@pytest.fixture(params=["meson", "meson, static", "cmake"])
def installed(request, run, tmp_path):
    """A prefix that was moved after it was installed."""
    if request.param == "cmake":
        run("cmake", "--install", request.getfixturevalue("embedded"), "--prefix", tmp_path / "old")
        return (tmp_path / "old").rename(tmp_path / "moved")
    shared = ["*.so*", "*.dylib"] if "static" in request.param else []
    ignore = shutil.ignore_patterns(*shared)
    return shutil.copytree(request.getfixturevalue("prefix"), tmp_path / "moved", True, ignore)


def test_find_package(cmake, run, check_examples, root, installed, tmp_path):
    cmake(root / "examples/cmake", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={installed}")
    assert f"{installed}/lib" in (tmp_path / "build/build.ninja").read_text()
    check_examples(run, tmp_path / "build")


def test_find_package_gives_the_profile_library(cmake, run, installed, tmp_path):
    body = """find_package(topkp REQUIRED)
              find_package(topkp REQUIRED)
              add_executable(main main.c)
              target_link_libraries(main topkp::profile)"""
    project = write_project(tmp_path / "project", body, PROFILE_PROGRAM)
    cmake(project, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={installed}")
    run(tmp_path / "build/main")


def test_find_package_compares_versions(cmake, prefix, tmp_path):
    expected = {"0.1": "1", "0.1...<1": "1", "0.0...0.1": "0", "0.99": "0", "1": "0"}
    body = "".join(
        f'find_package(topkp {asked} QUIET)\nmessage(STATUS "found {asked} ${{topkp_FOUND}}")\n'
        for asked in expected
    )
    output = cmake(write_project(tmp_path, body), tmp_path / "b", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert dict(re.findall(r"-- found (\S+) (\S+)", output)) == expected


def test_pkg_check_modules(use, root, tmp_path):
    body = f"""find_package(PkgConfig REQUIRED)
               pkg_check_modules(topkp REQUIRED IMPORTED_TARGET topkp)
               add_executable(main {root}/examples/sampling_loop.c)
               target_link_libraries(main PkgConfig::topkp)"""
    use("cmake", "-G", "Ninja", "-S", write_project(tmp_path, body), "-B", tmp_path / "build")
    use("cmake", "--build", tmp_path / "build")
    assert len(use(tmp_path / "build/main").split()) == 16


def test_add_subdirectory(run, check_examples, embedded):
    check_examples(run, embedded)


def compilations(root, build):
    """Each file of the libraries that the build compiles, with the flags that shape its code."""
    shaping = r"-m.*|-D(?!_FILE_OFFSET|NDEBUG).*|-f(?!diagnostics|fast-math|color).*|-std=.*"
    found = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["directory"], entry["file"]).resolve()
        if source.is_relative_to(root / "src"):
            words = shlex.split(entry["command"])
            flags = {word for word in words if re.fullmatch(shaping, word)}
            if source.parent.name != "profile":  # which has no arithmetic to protect
                flags.add([word for word in words if word.startswith("-O")][-1])
                assert "-ffast-math" not in words[words.index("-fno-fast-math") :]
            else:
                flags = set()
            found.add((str(source.relative_to(root)), *sorted(flags)))
    return found


def test_cmake_builds_what_meson_builds(root, embedded, prefix, library_build):
    expected = compilations(root, library_build)
    assert any("-DISA=scalar" in flags for flags in expected)
    assert compilations(root, embedded) == expected

    by_cmake = (embedded / "topkp/kernels/kernel_list.h").read_text()
    by_meson = (library_build / "src/kernels/kernel_list.h").read_text()
    assert by_cmake.split() == by_meson[by_meson.index("#define") :].split()


def test_fetch_content(cmake, run, check_examples, root, tmp_path):
    """Of the last commit, with clang, as a shared library, and without threads."""
    commit = run("git", "rev-parse", "HEAD", cwd=root).strip()
    source = [f"-DTOPKP_URL=file://{root}", f"-DTOPKP_COMMIT={commit}"]
    options = ["-DBUILD_SHARED_LIBS=ON", "-DTOPKP_THREADS=OFF"]
    cmake(root / "examples/cmake", tmp_path, *source, *options, CC="clang", CXX="clang++")
    check_examples(run, tmp_path)
    run("cmake", "--install", tmp_path, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()  # the parent did not ask for it


def test_builds_sleef_where_it_is_missing(run, root, tmp_path):
    """A stand-in takes the place of SLEEF's source, which is a download and a long build."""
    stand_in = write_project(
        tmp_path / "sleef",
        """add_library(common OBJECT main.c)
           add_library(sleef $<TARGET_OBJECTS:common>)
           install(TARGETS sleef)""",
        "#ifdef __FAST_MATH__\n#error the parent's flags reached SLEEF\n#endif\nint sleef;\n",
    )
    body = f"add_library(common main.c)\nadd_subdirectory({root} topkp)"
    build, source = tmp_path / "build", f"-DFETCHCONTENT_SOURCE_DIR_SLEEF={stand_in}"
    project = write_project(tmp_path / "parent", body)
    options = ["-G", "Ninja", "-S", project, "-B", build, source, *FIND_NO_HEADERS]
    output = run("cmake", *options, CFLAGS="-ffast-math")
    assert "SLEEF was not found" in output
    assert "threads are off" in output
    run("cmake", "--build", build, "--target", "topkp_sleef", CFLAGS="-ffast-math")
    assert (build / "topkp/sleef/lib/libsleef.a").is_file()


@pytest.mark.heavy
@pytest.mark.skipif("TOPKP_PEERS" not in os.environ, reason="llama.cpp is not installed")
def test_a_parent_with_llama_cpp_gets_the_sampler(cmake, unoptimised, run, root, tmp_path):
    body = f"""find_package(llama REQUIRED PATHS {os.environ["TOPKP_PEERS"]})
               add_subdirectory({root} topkp)
               add_executable(main {root}/examples/llama_generate.c)
               target_link_libraries(main topkp::llama)"""
    cmake(write_project(tmp_path, body), tmp_path / "build", CC=unoptimised("cc"))
    assert "tkp_llama_" in run("nm", "--defined-only", tmp_path / "build/main")
