"""What the Windows registry says about GIMP. install.cmd reads the same keys to find GIMP's Python."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, product
from pathlib import Path

assert sys.platform == "win32"

import winreg  # noqa: E402

_WINDOWS = r"Software\Microsoft\Windows\CurrentVersion"
UNINSTALL = rf"{_WINDOWS}\Uninstall"
PACKAGES = rf"Software\Classes\Local Settings\{_WINDOWS}\AppModel\Repository\Packages"


def installed_folders() -> Iterator[Path]:
    """Where GIMP's installer has put it, for this user or for all."""
    for root, major in product((winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE), (3, 2)):
        with suppress(OSError), winreg.OpenKey(root, rf"{UNINSTALL}\GIMP-{major}_is1") as key:
            yield Path(winreg.QueryValueEx(key, "InstallLocation")[0])


def store_versions() -> Iterator[str]:
    """The version of each GIMP from the Microsoft Store, such as "3.0" for GIMP.43237F745459_3.0.41.0_x64."""
    with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, PACKAGES) as key:
        for index in count():
            if version := re.match(r"GIMP\.\w+_(\d+\.\d+)\.", winreg.EnumKey(key, index)):
                yield version[1]
