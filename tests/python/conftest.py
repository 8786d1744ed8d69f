"""Builds and installs the package the way that its users do."""

import importlib
import sys

import numpy as np
import pytest


@pytest.fixture(scope="session")
def site(run, root, build_dir, tmp_path_factory):
    """A folder into which `pip install .` has put the package."""
    folder = tmp_path_factory.mktemp("site")
    options = ["--no-build-isolation", "--no-deps", f"--config-settings=build-dir={build_dir}/pip"]
    run(sys.executable, "-m", "pip", "install", *options, "--target", folder, ".", cwd=root)
    return folder


@pytest.fixture(scope="session")
def tk(site):
    """The installed package. The name `topkp` is taken by the fixture for the program."""
    sys.path.insert(0, str(site))
    return importlib.import_module("topkp")


@pytest.fixture
def logits():
    return np.random.default_rng(1).normal(0, 3, (2, 3, 1000)).astype(np.float32)


# Imported on demand, so that the tests that are not heavy run without these packages.


@pytest.fixture(scope="session")
def torch():
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)  # spinning threads crawl on a machine that is busy with other tests
    return torch


@pytest.fixture(scope="session")
def hf():
    return importlib.import_module("transformers")


@pytest.fixture(scope="session")
def ours(tk):
    return importlib.import_module("topkp.transformers")
