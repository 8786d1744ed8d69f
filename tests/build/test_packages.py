"""The scripts choose the right source of packages, on a made-up machine that installs nothing."""

import shutil
import subprocess

import pytest

BASIC_TOOLS = "awk cat dirname env grep ln mkdir sed uname uniq"


class Machine:
    """Has only the basic tools, and stand-ins that log their calls."""

    def __init__(self, root, folder):
        self.root, self.folder, self.bin = root, folder, folder / "bin"
        self.bin.mkdir()
        for tool in BASIC_TOOLS.split():
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.add("id", 'case $1 in -u) echo 1000 ;; *) echo "$USER_GROUPS" ;; esac')

    def add(self, tool, body=""):
        (self.bin / tool).write_text(f'#!/bin/sh\necho "{tool} $*" >> "$TOPKP_CACHE/log"\n{body}\n')
        (self.bin / tool).chmod(0o755)

    def add_conda(self, tool):
        self.add(tool, 'mkdir -p "$4/conda-meta"')

    def add_apt(self, sudo):
        self.add("apt-get")
        self.add("apt-cache", '[ "$2" != libpopt-dev ]')  # as if this release lacked it
        self.add("sudo", sudo)

    def run(self, script, **variables):
        # Whatever an installer was asked for counts as installed.
        installed = "is_present() { grep -qsE ' (create|install|add) ' \"$CACHE/log\"; }"
        script = f"set -euo pipefail; source scripts/lib/setup.sh; {installed}; {script}"
        return subprocess.run(
            [shutil.which("bash"), "-c", script],
            cwd=self.root,
            env={"PATH": str(self.bin), "TOPKP_CACHE": str(self.folder), **variables},
            capture_output=True,
            text=True,
            check=False,
        )

    def calls(self, start):
        lines = (self.folder / "log").read_text().splitlines()
        return [line.split() for line in lines if line.startswith(start)]


@pytest.fixture
def machine(root, tmp_path):
    return Machine(root, tmp_path)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("need_packages build", ["libbenchmark-dev", "google-benchmark", "micromamba", "pixi"]),
        ("need_packages() { :; }; need_peers", ["micromamba", "TOPKP_PEERS"]),
        ("TOPKP_PACKAGES=brew need_packages build", ["apt or conda"]),
    ],
)
def test_names_what_to_install(machine, script, words):
    result = machine.run(script)
    assert result.returncode == 1
    assert all(word in result.stderr for word in words), result.stderr


@pytest.mark.parametrize("tool", ["micromamba", "mamba", "conda"])
def test_conda_installs_each_group_once(machine, tool):
    machine.add_conda(tool)
    script = 'need_packages build; need_packages build; need_packages test; echo "$PATH"'
    result = machine.run(script)
    assert result.returncode == 0, result.stderr
    create, install = machine.calls(tool)
    assert create[1] == "create"
    assert "sleef" in create
    assert "cmocka" not in create
    assert install[1] == "install"
    assert "cmocka" in install
    assert result.stdout.strip() == f"{create[4]}/bin:{machine.bin}"


def test_pixi(machine):
    prefix = machine.folder / "chosen by pixi"
    prefix.mkdir()
    machine.add("pixi", f'[ "$1" != run ] || echo "{prefix}"')
    result = machine.run('need_packages build; cd -P "$CONDA_ENVIRONMENT"; pwd')
    assert result.stdout.strip() == str(prefix), result.stderr
    assert "sleef" in machine.calls("pixi add")[0]


def test_a_failed_install_is_tried_again(machine):
    machine.add("micromamba", "echo no network; exit 1")
    for _ in range(2):
        result = machine.run("need_packages build")
        assert result.returncode == 1
        assert "no network" in result.stderr
        (machine.folder / "log").unlink()


@pytest.mark.parametrize(
    ("groups", "variables", "uses_apt"),
    [
        ("me sudo", {}, True),
        ("me users", {}, False),
        ("me sudo", {"TOPKP_PACKAGES": "conda"}, False),
    ],
)
def test_asks_for_a_password_only_of_an_administrator(machine, groups, variables, uses_apt):
    machine.add_conda("conda")
    machine.add_apt(sudo='[ "$1" != -n ]')
    result = machine.run("need_packages build", USER_GROUPS=groups, **variables)
    assert result.returncode == 0, result.stderr
    assert bool(machine.calls("sudo -v")) == uses_apt
    assert bool(machine.calls("conda")) != uses_apt


def test_apt_is_asked_only_for_packages_that_it_has(machine):
    machine.add_apt(sudo="")
    assert machine.run("need_packages build").returncode == 0
    [install] = machine.calls("sudo env")
    assert "libsleef-dev" in install
    assert "libpopt-dev" not in install


def test_an_optional_package_stops_nobody(machine):
    result = machine.run("is_present() { [[ $1 != optional:* ]]; }; need_packages build test")
    assert result.returncode == 0, result.stderr
