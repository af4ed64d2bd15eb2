"""Compiling at installation what would otherwise be compiled while a user waits."""

import compileall
import re
from importlib.util import find_spec

# uv compiles no bytecode, and with PYTHONDONTWRITEBYTECODE set Python would redo it at every start.
PACKAGES = (
    *("unspeckle", "unspeckle_hosts", "click", "imagecodecs", "llvmlite", "numba", "numpy"),
    *("PIL", "pikepdf", "platformdirs", "pypdfium2", "pypdfium2_raw", "tifffile", "tqdm"),
)
NEVER_IMPORTED = re.compile(r"(numba|numpy|llvmlite)[\\/](\w+[\\/])*(tests|cuda|f2py|distutils)[\\/]")


def compile_everything() -> None:
    """Compile and cache the bytecode of what the command and the worker import, then the kernels."""
    for package in PACKAGES:
        spec = find_spec(package)
        for folder in (spec and spec.submodule_search_locations) or ():
            # A read-only installation fails here quietly, and still works.
            compileall.compile_dir(folder, quiet=2, rx=NEVER_IMPORTED)

    from unspeckle.warmup import compile_kernels

    compile_kernels()
