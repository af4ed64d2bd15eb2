"""Run the examples of a manual page: `run_examples(page, empty_folder)`.

Fenced blocks run in order, in a folder that holds the files of `make_files`:

- `python`: in one namespace for the page. `pycon`: as a doctest, in the same namespace.
- `sh`: in bash, if it uses the `unspeckle` command. It must succeed.
- `console`: each `$ ` line likewise, and what follows it must be its output; `...` stands for anything.

A block with `<!-- not run -->` on the line before it is left out.
"""

import doctest
import os
import re
import subprocess
import sysconfig
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from unspeckle.sample import make_sample

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^(<!-- not run -->\n+)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
USES_COMMAND = re.compile(r"(^|[|(] ?)unspeckle ", re.MULTILINE)


def make_files(folder):
    """scan.png, scan.tif, photo.jpg, stamp.png, map.png, book/, classes/, frames/ and corrected/."""
    grey = make_sample()
    random = np.random.default_rng(0)
    stamp = np.zeros(grey.shape, bool)
    stamp[:100, :100] = True
    classes = np.arange(4, dtype=np.uint8).reshape(2, 2).repeat(40, 0).repeat(40, 1)
    classes[random.random(classes.shape) < 0.02] = 1
    files = {
        "scan.png": grey,
        "scan.tif": grey > 127,
        "photo.jpg": grey,
        "stamp.png": stamp,
        "map.png": np.dstack([classes * 80, 255 - classes * 60, classes * 20]),
        "classes/0001.png": classes,
        **{f"book/page-{number}.tif": grey > 127 for number in (1, 2, 3)},
    }
    for number in (1, 2, 3):
        ideal = np.hypot(*np.ogrid[-40:40, -30 * number : 120 - 30 * number]) < 25
        files[f"frames/{number:04}.png"] = ideal ^ (random.random(ideal.shape) < 0.1)
        if number < 3:
            files[f"corrected/{number:04}.png"] = ideal
    for name, pixels in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(
            folder / name, **{"compression": "group4"} if name.endswith(".tif") else {}
        )


def run_shell(script, folder):
    """Returns what it printed. Its home is `folder`, so that no example touches the user's own GIMP."""
    if os.name != "posix":
        pytest.skip("the examples are written for bash")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        cwd=folder,
        env={**os.environ, "PATH": path, "HOME": str(folder), "XDG_CONFIG_HOME": str(folder / ".config")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, f"{script}\n{done.stdout}"
    return done.stdout


def run_examples(page, folder):
    """Returns the number of blocks that ran."""
    make_files(folder)
    namespace, count = {"__name__": "__main__"}, 0
    for skip, language, text in BLOCK.findall((ROOT / page).read_text(encoding="utf-8")):
        if skip:
            continue
        if language == "python":
            with chdir(folder):
                exec(compile(text, str(page), "exec"), namespace)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, namespace, str(page), None, 0)
            with chdir(folder):
                results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
            assert not results.failed, text
            namespace = test.globs
        elif language in ("sh", "bash") and USES_COMMAND.search(text):
            run_shell(text, folder)
        elif language == "console":
            for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, expected = example.partition("\n")
                printed = run_shell(command, folder)
                assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed
        else:
            continue
        count += 1
    return count
