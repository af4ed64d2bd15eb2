"""Installing for a GIMP that is a Flatpak. `./test.sh --on flatpak` runs this last."""

import os
import shutil

import numpy as np
import pytest

import unspeckle
from tests.gimp import chroot
from tests.install.download import lend_kernels
from tests.install.machine import add_program
from tests.install.user import User
from tests.platforms import flatpak, mirror, pythons
from unspeckle.install.folders import FLATPAK_ID
from unspeckle.sample import make_sample

IN_GIMP = """
from gi.repository import Gegl
image = Gimp.Image.new(900, 600, Gimp.ImageBaseType.GRAY)
layer = Gimp.Layer.new(image, "scan", 900, 600, Gimp.ImageType.GRAY_IMAGE, 100, Gimp.LayerMode.NORMAL)
image.insert_layer(layer, None, 0)
whole, buffer = Gegl.Rectangle.new(0, 0, 900, 600), layer.get_buffer()
buffer.set(whole, "Y' u8", open("scan.raw", "rb").read())
buffer.flush()
procedure = Gimp.get_pdb().lookup_procedure("plug-in-unspeckle-clean")
config = procedure.create_config()
config.set_property("image", image)
config.set_core_object_array("drawables", [layer])
assert procedure.run(config).index(0) == Gimp.PDBStatusType.SUCCESS
with open("cleaned.raw", "wb") as file:
    file.write(layer.get_buffer().get(whole, 1.0, "Y' u8", Gegl.AbyssPolicy.NONE))
"""


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path)
    user.add_tools("flatpak", "bwrap", "xdg-dbus-proxy")
    (tmp_path / "uv.toml").write_text(f"no-index = true\nfind-links = ['{pythons.wheels(pythons.LINUX)}']")
    user.settings = {
        **flatpak.SETTINGS,
        **mirror.settings(pythons.LINUX),
        "UV_CONFIG_FILE": tmp_path / "uv.toml",
    }
    return user


def borrow_kernels(user):
    _, lender = pythons.python_for_tests(pythons.LINUX, flatpak.FOLDER)
    lend_kernels(user.environment / f"lib/python{pythons.VERSION}/site-packages", lender)


def assert_gimp_cleans(user):
    (user.home / "scan.raw").write_bytes(make_sample().tobytes())
    batch = ["-i", "-d", "-f", "--quit", "--batch-interpreter", "python-fu-eval", "-b", IN_GIMP]
    user.run("flatpak", "run", "--command=gimp-console", FLATPAK_ID, *batch)
    np.testing.assert_array_equal(
        np.fromfile(user.home / "cleaned.raw", np.uint8), unspeckle.clean(make_sample()).ravel()
    )


def test_the_installer_fetches_a_python_and_doctor_tries_it_in_the_sandbox(user):
    borrow_kernels(user)
    output = user.install()
    assert "(Flatpak)" in output
    assert "Fetching a Python" in output
    assert "Problem" not in output
    assert_gimp_cleans(user)
    assert "No problem found" in user.run(user.command, "gimp", "doctor")

    # The same Python, in a place that the sandbox cannot see.
    (python,) = user.environment.parent.glob("python/cpython-*.*.*-*")
    python.rename(python.with_name("moved"))
    python.symlink_to(pythons.bare_python(pythons.LINUX))
    assert "failed in the sandbox" in user.run(user.command, "gimp", "doctor", status=1)

    user.install("--uninstall")
    assert not user.environment.parent.exists()


def test_gimps_own_python_installs_where_the_system_has_none(user):
    (user.programs / "python3").unlink()
    # This time the downloads happen inside the sandbox, which must be shown the mirrors.
    (user.programs / "flatpak").unlink()
    shown = f'[ "$1" = run ] && shift && set -- run --filesystem={chroot.CACHE} "$@"'
    add_program(user.programs / "flatpak", f'{shown}; exec {shutil.which("flatpak")} "$@"')
    borrow_kernels(user)
    assert "Problem" not in user.install()
    assert os.readlink(user.command) == str(user.environment / "bin/unspeckle")
    assert_gimp_cleans(user)
