"""Fixtures that all the command-line and Python tests share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def pytest_addoption(parser):
    parser.addoption("--heavy", action="store_true", help="also run the tests marked heavy")


def pytest_configure(config):
    config.addinivalue_line("markers", "heavy: needs PyTorch, a model or llama.cpp")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--heavy"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("heavy")])
        items[:] = [i for i in items if not i.get_closest_marker("heavy")]


class Program:
    """The topkp program, at `path`."""

    def __init__(self, path):
        self.path = path

    def __call__(self, *arguments, status=0, **options):
        """Runs it and returns the finished process, with its output as text.

        Asserts the exit status unless `status` is None. Other keywords go to subprocess.run.
        """
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        result = subprocess.run([self.path, *map(str, arguments)], check=False, **options)
        assert status is None or result.returncode == status, result.stderr
        return result


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def topkp():
    return Program(Path(os.environ.get("TOPKP", ROOT / "build/src/harness/topkp")).resolve())


@pytest.fixture(scope="session")
def build_dir(topkp):
    """The Meson build folder that holds the program."""
    return topkp.path.parents[2]


@pytest.fixture(scope="session")
def has_threads(build_dir):
    """False on a machine without pthreadpool, where asking for several threads is an error."""
    return "-DTKP_THREADS=1" in (build_dir / "compile_commands.json").read_text()


@pytest.fixture(scope="session")
def needs_threads(has_threads):
    if not has_threads:
        pytest.skip("threads are off")


@pytest.fixture(scope="session")
def run():
    """Runs a command, asserts that it succeeds, and returns its output. Keywords set variables."""

    def run(*command, cwd=None, **variables):
        # The tools installed beside this Python come first, as in an activated environment.
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        environment = os.environ | {"PATH": path} | {k: str(v) for k, v in variables.items()}
        result = subprocess.run(
            list(map(str, command)),
            cwd=cwd,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run
