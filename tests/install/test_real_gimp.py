"""The installer against real GIMP 3."""

import os

import pytest

from tests.gimp import chroot, harness
from tests.install.machine import add_profile, add_program, add_real_gimp


@pytest.fixture(scope="module")
def root():
    return chroot.or_skip(chroot.build, os.environ.get("UNSPECKLE_TEST_SUITE", "trixie"), harness.PACKAGES)


def test_install_into_a_gimp_never_started_and_doctor_once_it_is_upset(root, home, unspeckle_gimp):
    older = add_profile(home / ".config/GIMP", "2.10").parent
    add_program(older / "brushes/mine", "")
    add_real_gimp(home, root, PATH=f"{home}/conda:/usr/bin")

    assert "Problem" not in unspeckle_gimp("install")
    (profile,) = (home / ".config/GIMP").glob("3.*")
    assert (profile / "brushes/mine").exists(), "GIMP should still take over the older settings"
    assert b"plug-in-unspeckle-clean" in (profile / "pluginrc").read_bytes()
    assert "No problem found" in unspeckle_gimp("doctor")

    other_python = add_program(home / "conda/python3", 'exec /usr/bin/python3 -S "$@"')
    assert "has no PyGObject" in unspeckle_gimp("doctor", status=1)
    other_python.unlink()

    (profile / "gimprc").write_text('(plug-in-path "${gimp_plug_in_dir}/plug-ins")\n')
    assert "does not look in the folder" in unspeckle_gimp("doctor", status=1)


def test_a_gimp_that_needs_a_display_is_no_problem_without_one(root, home, unspeckle_gimp):
    add_real_gimp(home, root, program="gimp")
    assert "Problem" not in unspeckle_gimp("install")
    assert "No problem found" in unspeckle_gimp("doctor")
