"""Where environment.sh takes packages from, with real pip and uv on local wheels."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from engine import PATIENCE
from machine import OUR_MODULES


class Index:
    """A package index in a folder. It starts with stand-ins for the worker's packages."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.url = folder.as_uri()
        for name, module in OUR_MODULES.items():
            self.add(name, "1", module=module)

    def add(self, name, version, module=None, requires=()):
        """Returns the wheel's hash."""
        project = self.folder / name
        project.mkdir(parents=True, exist_ok=True)
        wheel = project / f"{name}-{version}-py3-none-any.whl"
        info = f"{name}-{version}.dist-info"
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        metadata += [f"Requires-Dist: {each}" for each in requires]
        with zipfile.ZipFile(wheel, "w") as files:
            files.writestr(
                f"{module or name}/__init__.py", f"ORIGIN = '{self.folder.name} {version}'"
            )
            files.writestr(f"{info}/METADATA", "\n".join(metadata))
            files.writestr(
                f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
            )
            files.writestr(f"{info}/RECORD", "")
        links = [f'<a href="{each.name}">{each.name}</a>' for each in project.glob("*.whl")]
        (project / "index.html").write_text("\n".join(links))
        return hashlib.sha256(wheel.read_bytes()).hexdigest()


@pytest.fixture
def index(tmp_path):
    return Index(tmp_path / "private")


def origin(machine, module):
    code = f"import {module}; print({module}.ORIGIN)"
    command = [machine.folder / "bin/python", "-I", "-c", code]
    return subprocess.check_output(command, text=True, timeout=PATIENCE).strip()


def add_python(machine):
    (machine.bin / "python3").symlink_to(sys.executable)


def add_uv(machine, tmp_path):
    """Returns the index that stands for the public one, and that only uv is told of."""
    uv = shutil.which("uv")
    if not uv:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("uv is not on the PATH.")
    (machine.bin / "uv").symlink_to(uv)
    add_python(machine)
    public = Index(tmp_path / "public")
    machine.variables |= {"UV_DEFAULT_INDEX": public.url, "UV_OFFLINE": "1"}
    return public


def add_micromamba(machine, tmp_path, pips_index):
    """It reports success, but installs only the worker's packages, as for a C library's name.

    The environment's pip uses the given index, through a setting that the script cannot see.
    """
    site = tmp_path / "conda"
    for module in OUR_MODULES.values():
        (site / module).mkdir(parents=True)
    paths = tmp_path / "conda.pth"
    paths.write_text(
        f"{site}\nimport os; os.environ.update(PIP_INDEX_URL={pips_index.url!r},"
        f" PIP_CONFIG_FILE={os.devnull!r})\n"
    )
    machine.script(
        machine.bin / "micromamba",
        f'echo "micromamba $*" >>"{machine.journal}"\n'
        f'"{sys.executable}" -m venv --without-pip "{machine.folder}"\n'
        f'mkdir "{machine.folder}/conda-meta"\n'
        f'cp "{paths}" "{machine.folder}/lib/python{sysconfig.get_python_version()}/site-packages"',
    )


def test_a_name_that_is_no_python_package_to_conda_goes_to_pip(machine, index, tmp_path):
    add_micromamba(machine, tmp_path, index)
    index.add("xxhash", "3")
    machine.requirements.write_text("xxhash\n")

    assert machine.run("install", machine.requirements) == 0, machine.said

    assert origin(machine, "xxhash") == "private 3"


def test_pip_installs_a_file_with_hashes_and_keeps_its_versions(machine, index):
    add_python(machine)
    machine.variables["PIP_INDEX_URL"] = index.url
    pinned = index.add("numpy", "1")
    index.add("numpy", "2")
    index.add("pandas", "2", requires=["numpy>=2"])
    machine.requirements.write_text(f"numpy==1 \\\n  --hash=sha256:{pinned}\n")

    assert machine.run("install", machine.requirements) == 0, machine.said

    assert [origin(machine, name) for name in ("numpy", "pandas")] == ["private 1", "private 1"]


def test_pip_refuses_a_wrong_hash(machine, index):
    add_python(machine)
    machine.variables["PIP_INDEX_URL"] = index.url
    index.add("acme", "1")
    machine.requirements.write_text(f"acme==1 --hash=sha256:{'0' * 64}\n")

    assert machine.run("install", machine.requirements) == 1

    assert "DO NOT MATCH THE HASHES" in machine.said


def test_with_uv_on_the_path_pips_index_is_used_once_it_is_set(machine, index, tmp_path):
    add_uv(machine, tmp_path).add("acme", "9")
    index.add("acme", "1")
    machine.requirements.write_text("acme\n")
    assert machine.run("install", machine.requirements) == 0, machine.said
    assert origin(machine, "acme") == "public 9"

    machine.variables["PIP_INDEX_URL"] = index.url

    # Another run may be using the first environment.
    assert machine.run("verify", machine.requirements) != 0
    assert machine.run("install", machine.requirements) == 1
    assert "other pip settings" in machine.said
    assert origin(machine, "acme") == "public 9"

    machine.folder = tmp_path / "second"
    assert machine.run("install", machine.requirements) == 0, machine.said
    assert [origin(machine, name) for name in ("acme", "grpc")] == ["private 1", "private 1"]
    assert machine.run("verify", machine.requirements) == 0


def test_the_checksum_of_the_settings_follows_pips_sources_but_not_a_login(machine, tmp_path):
    assert (machine.run("settings"), machine.said) == (0, "")
    file = tmp_path / "pip.conf"
    machine.variables["PIP_CONFIG_FILE"] = str(file)

    def checksum(settings):
        file.write_text(f"[global]\n{settings}\n")
        assert machine.run("settings") == 0, machine.said
        return machine.said.strip()

    first = checksum("extra-index-url =\n  https://me:old@host.test/a")
    assert first.isdigit()
    assert checksum("extra-index-url =\n  https://me:new@host.test/a\ntimeout = 2") == first
    assert checksum("extra-index-url =\n  https://me:old@host.test/b") != first


@pytest.mark.parametrize("variable", ["PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"])
def test_conda_is_not_asked_for_a_name_that_a_further_index_has(machine, index, tmp_path, variable):
    public = Index(tmp_path / "public")
    public.add("common", "1")
    index.add("acme", "1")
    add_micromamba(machine, tmp_path, public)
    machine.variables[variable] = index.url + ("/acme" if variable == "PIP_FIND_LINKS" else "")
    machine.requirements.write_text("acme>=1\ncommon\n")

    assert machine.run("install", machine.requirements) == 0, machine.said

    assert origin(machine, "acme") == "private 1"
    assert machine.calls()[-1].endswith("cloudpickle common")


def test_pips_constraints_apply_to_what_conda_has_installed(machine):
    machine.installer("micromamba")
    machine.variables["PIP_CONSTRAINT"] = "constraints.txt"
    machine.requirements.write_text("pytest\n")

    assert machine.run("install", machine.requirements) == 0, machine.said

    assert "-m pip install" in machine.calls()[-1]


def test_uv_builds_a_local_project_from_its_present_code(machine, tmp_path):
    add_uv(machine, tmp_path)
    code = tmp_path / "acme/src/acme/__init__.py"
    code.parent.mkdir(parents=True)
    (tmp_path / "acme/pyproject.toml").write_text(
        'project = { name = "acme", version = "1" }\n'
        'build-system = { requires = ["uv_build"], build-backend = "uv_build" }\n'
    )
    machine.requirements.write_text(f"{tmp_path / 'acme'}\n")

    for edit in ("old", "new"):
        code.write_text(f"ORIGIN = {edit!r}")
        machine.folder = tmp_path / edit
        assert machine.run("install", machine.requirements) == 0, machine.said
        assert origin(machine, "acme") == edit


@pytest.mark.parametrize(
    ("installer", "file", "variable", "setting"),
    [
        ("uv", ".config/pip/pip.conf", None, "find-links =\n  /wheels"),
        ("micromamba", ".config/pip/pip.conf", None, "index-url = file:///private"),
        ("micromamba", ".pip/pip.conf", None, "no_index: true"),
        ("micromamba", "mine/pip/pip.conf", ("XDG_CONFIG_HOME", "mine"), "index-url=file:///a"),
        ("micromamba", "all/pip/pip.conf", ("XDG_CONFIG_DIRS", "all"), "index-url=file:///a"),
        ("micromamba", "my pip.conf", ("PIP_CONFIG_FILE", "my pip.conf"), "index-url=file:///a"),
    ],
)
def test_a_setting_in_one_of_pips_files_leaves_the_requirements_to_pip(
    machine, tmp_path, installer, file, variable, setting
):
    machine.installer(installer)
    machine.requirements.write_text("pytest\n")
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(f"[global]\n{setting}")
    del machine.variables["PIP_CONFIG_FILE"]
    if variable:
        machine.variables[variable[0]] = str(tmp_path / variable[1])

    assert machine.run("install", machine.requirements) == 0, machine.said

    assert "-m pip install" in machine.calls()[-1]
    assert not any(call.endswith(" pytest") for call in machine.calls())
