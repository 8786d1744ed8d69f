"""Archives and wheels work with the checkout gone. They are made from the last commit."""

import shutil
import sys
import zipfile

import pytest

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(sys.platform != "linux", reason="reads ELF files and /proc"),
]

PYTHON = sys.executable


def only(paths):
    [path] = paths
    return path


def check_package(run, root, folder):
    """Runs the example on the package in `folder`, and returns what the process had loaded."""
    script = (
        "import runpy, sys, topkp; assert topkp.__file__.startswith(sys.argv[2]);"
        "runpy.run_path(sys.argv[1]); print(open('/proc/self/maps').read())"
    )
    example = root / "examples/sample_batch.py"
    output = run(PYTHON, "-c", script, example, folder, cwd=folder.parent, PYTHONPATH=folder)
    assert "drawn: [" in output
    return output


def test_an_install_from_the_archive_sweeps_and_reports(run, root, tmp_path):
    run("meson", "setup", tmp_path / "dist", root, "-Dharness=disabled")
    run("meson", "dist", "-C", tmp_path / "dist", "--no-tests", "--allow-dirty", "--formats=gztar")
    archive = only(tmp_path.glob("dist/meson-dist/*.tar.gz"))
    work, prefix = tmp_path / "work", tmp_path / "prefix"
    shutil.unpack_archive(archive, work)
    run(
        "meson", "setup", work / "build", only(work.iterdir()), f"--prefix={prefix}", "--libdir=lib"
    )
    run("meson", "install", "-C", work / "build")
    shutil.rmtree(work)

    for name in (
        "include/topkp.h",
        "lib/libtopkp.a",
        "lib/libtopkp.so.0",
        "lib/pkgconfig/topkp.pc",
    ):
        assert (prefix / name).is_file()
    datasets = {path.name for path in (root / "datasets").glob("*.npy")}
    assert {path.name for path in prefix.rglob("*.npy")} == datasets

    program, results = prefix / "bin/topkp", tmp_path / "results"
    run(program, "sweep", "--quick", "--out", results, cwd=tmp_path)
    assert any(name.split(".")[0] in (results / "sweep.json").read_text() for name in datasets)
    run(program, "report", results, cwd=tmp_path, TOPKP_PYTHON=PYTHON)
    assert "data:image/" in (results / "report.html").read_text()


def test_pip_installs_from_a_git_url(run, unoptimised, root, tmp_path):
    target = tmp_path / "site"
    install = [PYTHON, "-m", "pip", "install", "--no-deps", "--target", target]
    run(*install, f"git+file://{root}", CC=unoptimised("cc"))
    check_package(run, root, target)


def test_a_repaired_wheel_of_the_sdist_needs_no_system_library(
    run, unoptimised, root, has_threads, tmp_path
):
    # With neither --sdist nor --wheel, this makes the sdist and then builds the wheel from it.
    run(PYTHON, "-m", "build", "--no-isolation", "--outdir", tmp_path, root, CC=unoptimised("cc"))
    wheel = only(tmp_path.glob("*.whl"))
    names = zipfile.ZipFile(wheel).namelist()
    assert {"topkp/py.typed", "topkp/_core.pyi"} <= set(names)
    assert all(name.startswith("topkp/") or ".dist-info/" in name for name in names)

    run(PYTHON, "-m", "auditwheel", "repair", "--wheel-dir", tmp_path / "repaired", wheel)
    repaired, target = only((tmp_path / "repaired").iterdir()), tmp_path / "site"
    run(PYTHON, "-m", "pip", "install", "--no-deps", "--target", target, repaired)
    loaded = check_package(run, root, target).splitlines()
    for library in ["libsleef", "libjansson"] + ["libpthreadpool"] * has_threads:
        mapped = [line for line in loaded if library in line]
        assert mapped
        assert all(str(target) in line for line in mapped)
