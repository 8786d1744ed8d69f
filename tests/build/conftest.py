"""The library as its users install it, and the check that their programs work."""

import itertools
import os

import pytest


@pytest.fixture(scope="session")
def library_build(build_dir):
    return build_dir / "library-alone"


@pytest.fixture(scope="session")
def prefix(run, root, library_build, tmp_path_factory):
    """The library without the harness, installed by Meson."""
    prefix = tmp_path_factory.mktemp("prefix")
    options = ["-Dharness=disabled", "-Dprofile=true", "-Dllama=disabled", "--libdir=lib"]
    again = ["--reconfigure"] if (library_build / "build.ninja").exists() else []
    run("meson", "setup", *again, library_build, root, f"--prefix={prefix}", *options)
    run("meson", "install", "-C", library_build)
    return prefix


@pytest.fixture(scope="session")
def use(run, prefix):
    """Like `run`, with the prefix known to pkg-config and the loader."""
    folders = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig", "LD_LIBRARY_PATH": prefix / "lib"}
    paths = {
        name: os.pathsep.join(filter(None, [str(folder), os.environ.get(name)]))
        for name, folder in folders.items()
    }
    return lambda *command, **variables: run(*command, **paths, **variables)


@pytest.fixture(scope="session")
def unoptimised(tmp_path_factory):
    """Wraps a compiler so that it ends every command with -O0, for builds that need no speed."""

    def unoptimised(compiler):
        wrapper = tmp_path_factory.mktemp("compiler") / compiler
        wrapper.write_text(f'#!/bin/sh\nexec {compiler} "$@" -O0\n')
        wrapper.chmod(0o755)
        return wrapper

    return unoptimised


@pytest.fixture(scope="session")
def check_examples():
    def check_examples(run, folder):
        """Runs the two example programs that were built into the folder."""
        tokens = [0, *map(int, run(folder / "sampling_loop").split())]
        steps = [after - before for before, after in itertools.pairwise(tokens)]
        assert len(steps) == 16
        assert len(set(steps)) > 1
        assert set(steps) <= set(range(1, 11))  # the example's nucleus
        lines = run(folder / "log_probabilities").splitlines()
        assert lines[0] == "token 3"
        assert [line.split()[0] for line in lines[1:]] == ["3", "6", "1", "4"]

    return check_examples
