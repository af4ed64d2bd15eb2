"""The installer against real GIMP 2.10, with and without Python support."""

from tests.gimp2.chroot import PATH
from tests.install.machine import add_real_gimp


def test_a_gimp_that_was_never_started_gets_the_filters(root, home, unspeckle_gimp):
    add_real_gimp(home, root, **PATH)
    assert "Problem" not in unspeckle_gimp("install")
    assert b"plug-in-unspeckle-clean" in (home / ".config/GIMP/2.10/pluginrc").read_bytes()


def test_a_gimp_without_python_is_named_as_the_cause(root, home, unspeckle_gimp):
    programs = home / "no python"
    programs.mkdir()
    (programs / "gimp-console").symlink_to("/usr/bin/gimp-console")
    add_real_gimp(home, root, PATH=programs)
    assert "GIMP 2.10 has no Python support" in unspeckle_gimp("install")
    assert "GIMP 2.10 has no Python support" in unspeckle_gimp("doctor", status=1)
