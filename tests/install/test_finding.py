"""Each platform's folders and programs, laid out on this machine."""

import sys

import pytest

from tests.install.machine import add_profile, add_program, says_version
from unspeckle.install.folders import Kind, find_plugin_folders, named_folder
from unspeckle.install.programs import Gimp, find_gimps, make_first_profile


@pytest.fixture
def pretend(home, monkeypatch):
    """Make this machine look like another platform."""
    # platformdirs picks its platform when first imported, so only GIMP's folders move.
    for name in ("APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home / name))
    return lambda platform: monkeypatch.setattr(sys, "platform", platform)


@pytest.mark.parametrize(
    ("platform", "parent"),
    [
        ("linux", ".config/GIMP"),
        ("linux", ".var/app/org.gimp.GIMP/config/GIMP"),
        ("linux", "snap/gimp/current/.config/GIMP"),
        ("darwin", "Library/Application Support/GIMP"),
        ("win32", "APPDATA/GIMP"),
    ],
)
def test_every_supported_profile_is_found(home, pretend, platform, parent):
    pretend(platform)
    expected = [(add_profile(home / parent, version), int(version[0])) for version in ("2.10", "3.0", "3.2")]
    for other in ("2.8", "2.99", "3.0.backup"):
        add_profile(home / parent, other)
    assert find_plugin_folders() == expected


def test_variables_that_move_a_profile_are_followed(home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "settings"))
    monkeypatch.setenv("GIMP2_DIRECTORY", "relative to home")
    expected = [(add_profile(home / "settings/GIMP", "3.0"), 3), (add_profile(home, "relative to home"), 2)]
    assert find_plugin_folders() == expected
    assert Gimp("2.10").profiles() == [home / "relative to home"]


def test_a_profile_reached_through_a_link_counts_once(home):
    folder = add_profile(home / ".config/GIMP", "3.2")
    (home / "snap/gimp/current").mkdir(parents=True)
    (home / "snap/gimp/current/.config").symlink_to(home / ".config")
    assert find_plugin_folders() == [(folder, 3)]


@pytest.mark.parametrize(
    ("path", "major"),
    [("GIMP/2.10/plug-ins", 2), ("lib/gimp/2.0/plug-ins", 2), ("2.10/3.0/plug-ins", 3), ("mine", 3)],
)
def test_a_named_folder_tells_its_version(home, path, major):
    assert named_folder(home / path).gimp_major == major


def test_linux_programs_of_every_kind_are_found_once(home):
    console = add_program(home / "bin/gimp-console", says_version("3.0.4"))
    add_program(home / "bin/gimp-3.0", says_version("3.0.4"))
    (home / "bin/gimp").symlink_to(add_program(home / "launchers/snap", says_version("3.2.6")))
    listing = "echo GIMP org.gimp.GIMP stable"
    flatpak = add_program(home / "bin/flatpak", f'[ "$1" = list ] && {listing} || {says_version("2.10.38")}')
    add_program(home / "Downloads/GIMP-3.2.0-x86_64.AppImage", 'echo > "$HOME/was run"')
    add_program(home / "Downloads/Inkscape-1.4.AppImage", "")
    assert find_gimps() == [
        Gimp("3.0", Kind.NATIVE, (str(console),)),
        Gimp("3.2", Kind.SNAP, (str(home / "bin/gimp"),)),
        Gimp("2.10", Kind.FLATPAK, (str(flatpak), "run", "--command=gimp-console", "org.gimp.GIMP")),
        Gimp("3.2", Kind.APPIMAGE),
    ]
    assert not (home / "was run").exists()


@pytest.mark.parametrize("app", ["Applications/GIMP.app", "Art/Pictures.app"])
def test_a_macs_gimp_is_found_in_any_folder(home, pretend, app):
    program = add_program(home / app / "Contents/MacOS/gimp", says_version("3.2.6"))
    add_program(home / "bin/mdfind", 'echo "$HOME/Art/Pictures.app"')
    pretend("darwin")
    assert find_gimps() == [Gimp("3.2", Kind.NATIVE, (str(program),))]


def test_a_program_that_fails_is_passed_over(home):
    add_program(home / "bin/gimp", "echo libbabl 0.1.108 is missing; exit 1")
    assert find_gimps() == []


def test_a_gimp_that_we_cannot_start_gets_its_first_profile(home):
    make_first_profile(Gimp("3.2", Kind.APPIMAGE))
    assert find_plugin_folders() == [(home / ".config/GIMP/3.2/plug-ins", 3)]


def test_no_profile_is_made_that_would_stop_gimp_taking_over_older_settings(home):
    older = add_profile(home / ".config/GIMP", "2.10")
    make_first_profile(Gimp("3.2", Kind.APPIMAGE))
    assert find_plugin_folders() == [(older, 2)]
