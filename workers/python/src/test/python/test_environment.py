"""How environment.sh builds and verifies an environment, with stand-ins for the installers.

bin/test itself runs it with a real micromamba.
"""

import pytest

from engine import PATIENCE
from machine import OUR_MODULES


@pytest.mark.parametrize(
    "present", [("micromamba", "uv", "python3"), ("uv", "python3"), ("python3",)]
)
def test_the_first_installer_that_is_present_builds_it(machine, present):
    for name in present:
        machine.installer(name)
    assert machine.run("verify") != 0

    assert machine.run("install") == 0, machine.said

    assert "This happens once" in machine.said
    assert {call.split()[0] for call in machine.calls()} - {"python"} == {present[0]}
    assert machine.run("verify") == 0


def test_a_complete_environment_is_left_alone_in_silence(machine):
    machine.installer("micromamba")
    assert machine.run("install") == 0
    (machine.bin / "micromamba").unlink()

    assert (machine.run("install"), machine.said) == (0, "")


def test_no_installer_names_the_choices(machine):
    assert machine.run("install") == 1
    assert "Install micromamba, uv or Python" in machine.said


def test_a_half_built_environment_is_not_trusted_and_is_rebuilt(machine):
    machine.installer("micromamba", then=f'>"{machine.folder}/rubble"; echo disk full; exit 1')
    assert machine.run("install") == 1
    assert "disk full" in machine.said
    assert machine.run("verify") != 0

    machine.installer("micromamba")

    assert machine.run("install") == 0
    assert not (machine.folder / "rubble").exists()
    assert machine.run("verify") == 0


def test_a_damaged_environment_fails_verification(machine):
    machine.installer("micromamba")
    assert machine.run("install") == 0
    (machine.folder / "bin/python").unlink()
    assert machine.run("verify") != 0


def test_concurrent_first_runs_build_once(machine):
    machine.installer("micromamba", then="sleep 1")
    runs = [machine.start("install") for _ in range(4)]
    for run in runs:
        said = run.communicate(timeout=PATIENCE)[0]
        assert run.returncode == 0, said
    assert len(machine.calls()) == 1


@pytest.mark.parametrize(
    ("requirements", "last_call"),
    [
        ("NumPy >= 1.10, <9  # why\r\n\n pytest \n", "cloudpickle NumPy>=1.10,<9 pytest"),
        ("# lines as on an old Mac\rpytest\r", "cloudpickle pytest"),
        ("rich[jupyter]\n", "-m pip install --no-user --requirement"),
        ("rich-1.0-py3-none-any.whl\n", "-m pip install --no-user --requirement"),
    ],
)
def test_requirements_add_packages(machine, tmp_path, requirements, last_call):
    machine.installer("micromamba")
    file = tmp_path / "requirements.txt"
    file.write_text(requirements)

    assert machine.run("install", file) == 0

    assert last_call in machine.calls()[-1]
    assert machine.run("verify", file) == 0
    file.write_text("other\n")
    assert machine.run("verify", file) != 0


def test_a_login_in_the_requirements_is_not_copied(machine):
    machine.installer("uv")
    machine.requirements.write_text("--index-url https://me:secret@host.test/simple\nacme\n")

    assert machine.run("install", machine.requirements) == 0

    assert "secret" not in (machine.folder / "udf-dispatch.complete").read_text()
    assert machine.run("verify", machine.requirements) == 0


def test_a_folder_that_is_not_ours_is_left_alone(machine):
    machine.installer("micromamba")
    machine.folder.mkdir(parents=True)
    (machine.folder / "thesis.tex").touch()

    assert machine.run("install") == 1

    assert (machine.folder / "thesis.tex").exists()


def test_an_environment_that_lacks_a_requirement_is_never_complete(machine):
    machine.installer("micromamba")
    machine.requirements.write_text("pytest\ngraphviz >= 0.20\n")

    assert machine.run("install", machine.requirements) == 1
    assert "missing: graphviz" in machine.said

    # Version 1.0.0 took such an environment for a good one.
    marker = f"{' '.join(OUR_MODULES)}\n{machine.requirements.read_text()}"
    (machine.folder / "udf-dispatch.complete").write_text(marker)
    assert machine.run("verify", machine.requirements) != 0
