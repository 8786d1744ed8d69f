"""A build that lacks a library says what to install."""

import sys

import pytest


def test_pip_names_the_missing_packages(run, root, tmp_path):
    pip = [sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", root]
    nothing_to_find = {"PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": "", "CMAKE": "false"}
    with pytest.raises(AssertionError, match="cannot find SLEEF and Jansson") as failure:
        run(*pip, cwd=tmp_path, **nothing_to_find)
    assert "apt-get install pkg-config libsleef-dev libjansson-dev" in str(failure.value)
    assert "conda install" in str(failure.value)
