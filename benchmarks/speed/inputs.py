"""The benchmark's pictures."""

import numpy as np
from PIL import Image

A4 = (3508, 2480)


def read_all(folder, mode):
    return {path.stem: np.array(Image.open(path).convert(mode)) for path in sorted(folder.iterdir())}


def read_pages(data):
    """The first page of each file, True on the paper."""
    return {name: page > 127 for name, page in read_all(data / "pages", "L").items()}


def read_masks(data):
    """The middle frame of each folder of ten."""
    folders = [folder for folder in sorted((data / "masks").iterdir()) if not folder.name.endswith("-run")]
    return {folder.name: np.array(Image.open(sorted(folder.glob("*.noisy.png"))[4])) for folder in folders}


def tiled(image, shape):
    padding = [(0, max(wanted - have, 0)) for wanted, have in zip(shape, image.shape, strict=False)]
    return np.pad(image, padding + [(0, 0)] * (image.ndim - 2), mode="wrap")[: shape[0], : shape[1]].copy()


def grey_page(data):
    """An A4 page at 300 dpi: a real page's ink, softened, on grainy paper with 0.05% of dust."""
    rng = np.random.default_rng(0)
    paper = tiled(read_pages(data)["article-g4"], A4) & (rng.random(A4) > 0.0005)
    soft = sum(np.roll(paper, step, (0, 1)) * weight for step, weight in _BLUR.items()) / sum(_BLUR.values())
    return (30 + 200 * soft + rng.normal(0, 4, A4)).clip(0, 255).astype(np.uint8)


_BLUR = {(0, 0): 6, (0, 1): 1, (0, -1): 1, (1, 0): 1, (-1, 0): 1}
