"""Damage a good file in many seeded ways, and check what `filter_file` makes of each."""

import re
import warnings
import zlib

import numpy as np

from unspeckle import filter_file

_EDGE_VALUES = (0, 1, 2, 3, 8, 16, 127, 128, 255)


def mutate(data, random):
    """Overwrites, inserts or deletes a few bytes, mostly near the ends, where headers and directories lie."""
    changed = bytearray(data)
    for _ in range(random.integers(1, 3)):
        reach = min(len(changed), random.choice([40, 200, len(changed)]))
        place = int(random.integers(-reach, reach)) % len(changed)
        kind = random.integers(10)
        if kind < 4:
            changed[place] = random.choice(_EDGE_VALUES)
        elif kind < 8:
            changed[place] ^= 1 << int(random.integers(8))
        elif kind == 8:
            changed[place : place + 4] = b"\xff" * 4
        else:
            changed[place : place + int(random.integers(4))] = random.bytes(random.integers(4))
    # Or the checksums would catch nearly everything.
    return _with_png_checksums(changed) if data.startswith(b"\x89PNG") and random.integers(4) else changed


def _with_png_checksums(data):
    place = 8
    while (end := place + 8 + int.from_bytes(data[place : place + 4])) + 4 <= len(data):
        data[end : end + 4] = zlib.crc32(data[place + 4 : end]).to_bytes(4)
        place = end + 4
    return data


def assert_survives_mutation(data, folder, *, rounds=60, seed=0, max_pixels=1_000_000, **options):
    """Each damaged copy gives ValueError and no file, or a readable result that is the same every time.

    `folder` must be empty. `options` go to `filter_file`.
    """
    random, source, result = np.random.default_rng(seed), folder / "in", folder / "out"
    options = {"filter": "despeckle", "max_pixels": max_pixels, **options}
    with warnings.catch_warnings(action="ignore"):
        for _ in range(rounds):
            source.write_bytes(mutate(data, random))
            try:
                report = filter_file(source, result, **options)
            except ValueError as error:
                message = str(error)
            else:
                assert filter_file(result, dry_run=True, **options).pages == report.pages
                first = result.read_bytes()
                _soil_free_memory(random)
                filter_file(source, result, overwrite=True, **options)
                assert result.read_bytes() == first, "it holds bytes that were not decoded"
                result.unlink()
                continue
            assert re.search(r"\w+ \w+ \w+", message)
            assert list(folder.iterdir()) == [source]


def _soil_free_memory(random):
    return [np.full(int(size), random.integers(256), np.uint8) for size in np.geomspace(64, 100_000, 200)]
