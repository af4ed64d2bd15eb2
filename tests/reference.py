"""Both algorithms as docs/algorithms.md words them: slow, literal, and in exact fractions."""

from collections import Counter
from fractions import Fraction

import numpy as np

EDGES = [(-1, 0), (0, -1), (0, 1), (1, 0)]
CORNERS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]


def _srgb(light):
    if light == 1:
        return 1
    return Fraction(12.92 * light if light <= 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055)


def _colour(pixel, palette, alpha, linear):
    """Return (premultiplied channels, alpha) with white at 1, or None for a NaN."""
    if np.isnan(pixel).any():
        return None
    if palette is not None:
        entry = [Fraction(int(sample), 255) for sample in [*palette[int(pixel[0])], 255][:4]]
        samples, opacity = entry[:3], entry[3] * (Fraction(int(pixel[1]), 255) if alpha else 1)
    else:
        white = int(np.iinfo(pixel.dtype).max) if pixel.dtype.kind == "u" else 1
        samples = [Fraction(sample) / white for sample in pixel.tolist()]
        opacity = samples.pop() if alpha else 1
    return tuple((_srgb(float(sample)) if linear else sample) * opacity for sample in samples), opacity


def _squared_distance(one, other):
    mean = sum((a - b) ** 2 for a, b in zip(one[0], other[0], strict=True)) / len(one[0])
    return 255**2 * max(mean, (one[1] - other[1]) ** 2)


def region_at(colours, seed, connectivity):
    region, frontier = {seed}, [seed]
    while frontier:
        y, x = frontier.pop()
        for dy, dx in EDGES + (CORNERS if connectivity == 8 else []):
            near = (y + dy, x + dx)
            if near not in region and near in colours and colours[near] == colours[seed]:
                region.add(near)
                frontier.append(near)
    return region


def despeckle(
    image,
    *,
    level=3,
    adaptive_tightness=0,
    noise_removal=1,
    connectivity=8,
    labels=False,
    max_size=0,
    no_data=None,
    palette=None,
    alpha=None,
    linear=False,
):
    result = np.atleast_3d(image).copy()
    alpha = result.shape[2] in (2, 4) if alpha is None else alpha
    places = [at for at in np.ndindex(image.shape[:2]) if no_data is None or not no_data[at]]
    colours = {at: colour for at in places if (colour := _colour(result[at], palette, alpha, linear))}
    sizes = [2**k for k in range(level)]
    if max_size:
        sizes = [2**k for k in range(20) if 2**k < max_size] + [max_size]
    for k, largest in enumerate(sizes):
        tolerance = int(255 * noise_removal / (1 + adaptive_tightness * k))
        visited = set()
        for seed in list(colours):
            if seed in visited:
                continue
            region = region_at(colours, seed, connectivity)
            visited |= region
            beside = [(y + dy, x + dx) for y, x in region for dy, dx in EDGES]
            beside = [at for at in beside if at in colours and colours[at] != colours[seed]]
            if len(region) > largest or not beside:
                continue
            if labels:
                borders = Counter(colours[at] for at in beside)
                _, donor = min((-borders[colours[at]], at) for at in beside)
            else:
                squared, donor = min((_squared_distance(colours[seed], colours[at]), at) for at in beside)
                if tolerance < 255 and squared > tolerance**2:
                    continue
            for at in region:
                result[at], colours[at] = result[donor], colours[donor]
    return result.reshape(image.shape)


def _height_in_run(line, x, reach):
    start = end = x
    while start > 0 and line[start - 1] == line[x]:
        start -= 1
    while end < len(line) - 1 and line[end + 1] == line[x]:
        end += 1
    start -= reach * (start == 0)
    end += reach * (end == len(line) - 1)
    return -(x - start + 1) * (end + 1 - x), end - start


def height_field(foreground, *, curvature=1, border="open"):
    heights = np.empty(foreground.shape, object)
    rows, columns = foreground.tolist(), foreground.T.tolist()
    for y, x in np.ndindex(foreground.shape):
        reach = 256 if border == "open" and not rows[y][x] else 0
        (hx, wx), (hy, wy) = _height_in_run(rows[y], x, reach), _height_in_run(columns[x], y, reach)
        height = Fraction(wy**2 * hx + wx**2 * hy, wx**2 + wy**2) if wx or wy else -1
        heights[y, x] = Fraction(str(curvature)) * height
    return heights


def flip(foreground, value, *, threshold, max_iterations=15, **options):
    """remove_holes flips the value False, and remove_spots True."""
    for _ in range(max_iterations):
        flips = (foreground == value) & (height_field(foreground, **options) > Fraction(str(threshold)))
        if not flips.any():
            break
        foreground = foreground ^ flips
    return foreground


def denoise_mask(
    foreground, *, level=5, hole_threshold=-10, spot_threshold=-5, order="holes-first", **options
):
    foreground = despeckle(foreground, level=level, connectivity=4)
    steps = [(False, hole_threshold), (True, spot_threshold)]
    for value, threshold in steps if order == "holes-first" else reversed(steps):
        foreground = flip(foreground, value, threshold=threshold, **options)
    return foreground
