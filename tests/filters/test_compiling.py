"""The cache of compiled kernels, and running without a compiler."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import unspeckle
from tests.examples import ROOT

KERNEL = """
import sys
{before}
from inlined import answer
from unspeckle._compiled.jit import kernel

@kernel
def ask():
    return answer()

print(ask(), "loaded" if ask.stats.cache_hits else "compiled")
"""
INLINED = "from unspeckle._compiled.jit import inline\nanswer = inline(lambda: {})\n"


@pytest.fixture
def run(tmp_path):
    """Run a kernel that inlines from another file, in a new process and with a cache of its own."""
    (tmp_path / "inlined.py").write_text(INLINED.format(41))

    def run(before="", stderr=subprocess.STDOUT):
        (tmp_path / "script.py").write_text(KERNEL.format(before=before))
        env = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, tmp_path / "script.py"]
        return subprocess.check_output(command, env=env, stderr=stderr, text=True).strip()

    return run


@pytest.mark.parametrize("before", ["", "import numba; numba.__version__ = '1.0.0'"], ids=["tested", "later"])
def test_an_edit_to_an_inlined_file_refreshes_the_cache(run, tmp_path, before):
    assert [run(before), run(before)] == ["41 compiled", "41 loaded"]
    (tmp_path / "inlined.py").write_text(INLINED.format(42))
    assert run(before) == "42 compiled"


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda data: b""),
        ("nbi", lambda data: data[:-20]),
        ("nbc", lambda data: data[: len(data) // 2]),
        ("nbc", lambda data: data[:200] + bytes(999) + data[1199:]),
    ],
    ids=["empty index", "cut index", "cut code", "zeroed code"],
)
def test_a_damaged_cache_file_is_replaced(run, tmp_path, suffix, damage):
    run()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == ["41 compiled", "41 loaded"]


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_compiling_is_announced_on_a_terminal_and_loading_is_not(run):
    screen, terminal = os.openpty()
    with open(screen, "rb") as shown, open(terminal, "wb", buffering=0) as stderr:
        for _ in range(2):
            run(stderr=stderr)
        stderr.write(b"end\n")
        assert b"compiling" in shown.readline()
        assert shown.readline().strip() == b"end"


def test_kernels_inline_only_what_their_stamp_covers():
    package = Path(unspeckle.__file__).parent
    trees = {path: ast.parse(path.read_bytes()) for path in package.rglob("*.py")}
    checked = 0
    for path, tree in trees.items():
        covered = ("unspeckle._compiled", f"unspeckle.{path.parent.name}")
        imports = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module]
        ours = [node for node in imports if node.module.startswith("unspeckle")]
        foreign = {
            name.asname or name.name
            for node in ours
            for name in node.names
            if not node.module.startswith(covered)
        }
        for function in tree.body:
            decorators = {ast.unparse(each) for each in getattr(function, "decorator_list", ())}
            if decorators & {"kernel", "inline", "subroutine"}:
                body = [node for statement in function.body for node in ast.walk(statement)]
                used = {node.id for node in body if isinstance(node, ast.Name)} - {"Array"}
                assert not used & foreign, f"{path.name}: {function.name}"
                checked += 1
    assert checked > 50


SAMPLE_RESULTS = """
import zlib
import numpy as np
import unspeckle
from tests.filters.pictures import flat_art, speckled
from unspeckle._picture.changes import count_changes
from unspeckle.parameters import FILTERS

rng = np.random.default_rng(0)
page = speckled()[15:40, :70]
soft = page // 2 + np.roll(page, 1, 1) // 4
art = [flat_art(rng, dtype, channels) for dtype, channels in (("u1", 4), ("u2", 3), ("u2", 4), ("f4", 1))]
for image in page, soft, rng.random((20, 70)) < 0.5, *art:
    results = [getattr(unspeckle, declared.function)(image) for declared in FILTERS.values()]
    results += [unspeckle.despeckle(image, labels=True, ignore=0), unspeckle.height_field(image)]
    print([zlib.crc32(result.tobytes()) for result in results], count_changes(image, results[1]))
"""


def test_the_filters_give_the_same_without_the_compiler():
    compiled, interpreted = (
        subprocess.check_output(
            [sys.executable, "-W", "error::RuntimeWarning", "-c", SAMPLE_RESULTS],
            cwd=ROOT,
            env={**os.environ, "NUMBA_DISABLE_JIT": disabled},
            text=True,
        )
        for disabled in "01"
    )
    assert interpreted.splitlines() == compiled.splitlines()
