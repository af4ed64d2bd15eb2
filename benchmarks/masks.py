"""Score `denoise_mask` and `tune_mask` beside their peers: python -m benchmarks.masks DATA_FOLDER"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.peers import close_and_open
from unspeckle import denoise_mask, tune_mask
from unspeckle._mask.scores import score_masks


def open_and_close_widely(mask):
    for operation, size in (cv2.MORPH_OPEN, 3), (cv2.MORPH_CLOSE, 21):
        mask = cv2.morphologyEx(mask, operation, np.ones((size, size), np.uint8))
    return mask


METHODS = {
    "nothing": lambda mask: mask,
    "median 3 x 3": lambda mask: cv2.medianBlur(mask, 3),
    "close + open 5 x 5": close_and_open,
    "open 3, close 21": open_and_close_widely,
    "the paper's settings": lambda mask: denoise_mask(mask, level=0, border="closed"),
    "`denoise_mask` defaults": denoise_mask,
}
TUNING_FRAMES = (2, 7)


def read_scenes(data):
    """Map each folder of ten frames to its (noisy, truth) pairs."""
    return {
        folder.name: [
            tuple(np.array(Image.open(str(path).replace(".noisy.", kind))) for kind in (".noisy.", ".truth."))
            for path in sorted(folder.glob("*.noisy.png"))
        ]
        for folder in sorted(Path(data, "masks").iterdir())
        if not folder.name.endswith("-run")
    }


def split_truth(frames):
    """The ideal masks, and the pixels that their authors leave out of any score."""
    return [truth == 255 for _, truth in frames], [np.isin(truth, (85, 170)) for _, truth in frames]


def score(frames, method, **settings):
    ideal, ignore = split_truth(frames)
    return score_masks([method(noisy, **settings) for noisy, _ in frames], ideal, ignore=ignore)


def score_tuned(frames):
    examples = [frames[number] for number in TUNING_FRAMES]
    ideal, ignore = split_truth(examples)
    settings = tune_mask([noisy for noisy, _ in examples], ideal, ignore=ignore)
    return score(
        [f for number, f in enumerate(frames) if number not in TUNING_FRAMES], denoise_mask, **settings
    )


def print_row(name, scores):
    f_measure, psnr = np.mean(list(scores.values()), axis=0)
    print(f"| {name} | {f_measure:.3f} | {psnr:.2f} | {scores['highway-vibe'].psnr:.2f} |")


def main(data):
    scenes = read_scenes(data)
    print("| Method | Mean F | Mean PSNR, dB | PSNR on highway-vibe, dB |\n| --- | --- | --- | --- |")
    for name, method in METHODS.items():
        print_row(name, {scene: score(frames, method) for scene, frames in scenes.items()})
    scores, seconds = {}, []
    for scene, frames in scenes.items():
        start = time.perf_counter()
        scores[scene] = score_tuned(frames)
        seconds.append(time.perf_counter() - start)
    print_row("`tune_mask` on two frames, scored on the other eight", scores)
    print(f"\nTuning took {np.median(seconds):.1f} s at the median and {max(seconds):.1f} s at most.")


if __name__ == "__main__":
    main(sys.argv[1])
