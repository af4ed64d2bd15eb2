"""What a replaced file keeps, as each system's own tools see it."""

import os
import subprocess
import sys

import pytest

from tests.files.pictures import indexed, speckled
from unspeckle import filter_file


@pytest.fixture
def source(tmp_path):
    indexed(speckled()).save(tmp_path / "in.png")
    return tmp_path / "in.png"


def replace(source):
    assert filter_file(source, in_place=True, filter="despeckle").pixels
    assert list(source.parent.iterdir()) == [source]


def tool(*words):
    return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="for Linux")
def test_extended_attributes_stay(source):
    try:
        os.setxattr(source, "user.xdg.tags", b"checked")
    except OSError:
        pytest.skip("this disk has no extended attributes")
    replace(source)
    assert os.getxattr(source, "user.xdg.tags") == b"checked"


@pytest.mark.skipif(sys.platform != "darwin", reason="for macOS")
def test_finder_tags_stay(source):
    tool("xattr", "-w", "com.apple.metadata:_kMDItemUserTags", "Red", source)
    replace(source)
    assert tool("xattr", "-p", "com.apple.metadata:_kMDItemUserTags", source).strip() == b"Red"


@pytest.mark.skipif(sys.platform != "win32", reason="for Windows")
def test_the_access_list_stays(source):
    tool("icacls", source, "/grant", "*S-1-5-32-546:R")
    if not (before := tool("icacls", source).strip()):
        pytest.skip("this system shows no access lists")
    replace(source)
    assert tool("icacls", source).strip() == before


@pytest.mark.skipif(sys.platform != "win32", reason="for Windows")
def test_a_file_that_another_program_holds_open_stays_whole(source):
    before = source.read_bytes()
    with source.open("rb"), pytest.raises(OSError, match=r"in\.png"):
        filter_file(source, in_place=True, filter="despeckle")
    assert [path.read_bytes() for path in source.parent.iterdir()] == [before]
