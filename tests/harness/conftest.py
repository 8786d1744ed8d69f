"""What the harness's tests share."""

import pytest


@pytest.fixture(autouse=True)
def _no_page(monkeypatch):
    """Drawing takes a second, so a test that reads the page names a Python for it."""
    monkeypatch.setenv("TOPKP_PYTHON", "/no/such/python")
