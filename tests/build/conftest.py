"""The library as its users install it, and the check that their programs work."""

import itertools
import json
import math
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
        """Runs the example programs that were built into the folder."""
        tokens = [0, *map(int, run(folder / "sampling_loop").split())]
        steps = [after - before for before, after in itertools.pairwise(tokens)]
        assert len(steps) == 16
        assert len(set(steps)) > 1
        assert set(steps) <= set(range(1, 11))  # the example's nucleus
        lines = run(folder / "log_probabilities").splitlines()
        assert lines[0] == "token " + lines[1]
        assert [line.split()[0] for line in lines[1:]] == ["3", "6", "1", "4", "0"]
        total = sum(map(math.exp, [0.5, 2, -1, 3, 1, -4, 2.5, 0]))
        assert float(lines[1].split()[1]) == pytest.approx(3 - math.log(total), abs=1e-4)
        served = [json.loads(line) for line in run(folder / "serve_request").splitlines()]
        assert len(served) == 8
        for step in served:
            assert step["token"] % 2 == 0
            assert step["token"] != 2
            raw = math.log(1 - math.exp(-0.125)) - 0.125 * step["token"]
            assert step["logprob"] == pytest.approx(raw, abs=1e-3)
            assert list(step["top_logprobs"]) == ["0", "1", "2"]

    return check_examples
