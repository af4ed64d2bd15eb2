"""Put a new file in an old one's place, with the old one's permissions and attributes."""

import ctypes
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    # REPLACEFILE_IGNORE_MERGE_ERRORS and REPLACEFILE_IGNORE_ACL_ERRORS: some disks have neither.
    _AS_FAR_AS_WE_MAY = 2 | 4

    def copy_attributes(old: Path, new: Path) -> None:
        """`take_place` does it."""

    def take_place(old: Path, new: Path) -> None:
        """ReplaceFile keeps the ACL, the creation time and alternate streams."""
        # Without a backup, a failure halfway would lose the old file.
        backup = new.with_suffix(".old")
        replace_file = ctypes.WinDLL("kernel32", use_last_error=True).ReplaceFileW
        if not replace_file(str(old), str(new), str(backup), _AS_FAR_AS_WE_MAY, None, None):
            error = ctypes.WinError(ctypes.get_last_error())
            if backup.exists() and not old.exists():
                backup.rename(old)
            raise error
        with suppress(OSError):
            backup.unlink()

else:
    _COPYFILE_ACL, _COPYFILE_XATTR = 1, 4

    def copy_attributes(old: Path, new: Path) -> None:
        """As far as we may: only root gives files away, and some disks have no permissions."""
        status = old.stat()
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
        if (
            sys.platform == "darwin"
        ):  # Finder tags are extended attributes, which Python copies on Linux only.
            ctypes.CDLL(None).copyfile(bytes(old), bytes(new), None, _COPYFILE_ACL | _COPYFILE_XATTR)
        with suppress(OSError):
            shutil.copystat(old, new)
            os.utime(new)

    def take_place(old: Path, new: Path) -> None:
        new.replace(old)
