"""Fonts, words, manuals and pictures to make pages from: Debian packages, unpacked but not installed.

Whole packages are held out, so that scores come from fonts and documents that the weights never saw.
"""

import functools
import subprocess
from pathlib import Path
from typing import NamedTuple

from fontTools.ttLib import TTFont


class Packages(NamedTuple):
    fonts: str
    manuals: str
    photographs: str
    drawings: str
    sprites: str


FOR_TRAINING = Packages(
    fonts="""fonts-noto-core fonts-freefont-ttf fonts-urw-base35 fonts-cmu fonts-ebgaramond fonts-oldstandard
    fonts-dejavu-core fonts-blankenburg fonts-dkg-handwriting fonts-breip fonts-dancingscript fonts-joscelyn
    fonts-kristi fonts-femkeklaver fonts-sjfonts fonts-hosny-amiri culmus fonts-wqy-microhei fonts-nafees
    fonts-comic-neue fonts-lato fonts-3270 fonts-ocr-a fonts-gnutypewriter fonts-dotgothic16 fonts-bwht
    fonts-ecolier-court fonts-humor-sans fonts-levien-typoscript fonts-lobster""",
    manuals="lilypond-doc-pdf asymptote-doc r-doc-pdf",
    photographs="plasma-workspace-wallpapers opencv-doc",
    drawings="openclipart-png",
    sprites="crawl-tiles-data pingus-data",
)
HELD_OUT = Packages(
    fonts="""fonts-liberation fonts-linuxlibertine fonts-vollkorn fonts-rufscript fonts-kaushanscript
    fonts-sil-ezra fonts-sil-harmattan fonts-lohit-deva fonts-tlwg-typewriter-ttf fonts-ocr-b fonts-tuffy""",
    manuals="gnuplot-doc octave-doc maint-guide-ru",
    photographs="mate-backgrounds",
    drawings="",
    sprites="",
)
_WORDS = "wamerican wfrench wngerman"
# A font serves a script if it has these letters.
_PROBES = {
    "latin": "aiZ;7",
    "accented": "éüç",
    "vietnamese": "ệở",
    "greek": "ἀῶ",
    "cyrillic": "йё",
    "hebrew": "אִָ",
    "arabic": "بيَ",
    "devanagari": "किं",
    "thai": "กี่",
    "tamil": "க்",
    "chinese": "点心の",
}


class Material(NamedTuple):
    held_out: bool
    # For each script its fonts, grouped by package so that no large family rules.
    fonts: dict[str, list[list[Path]]]
    words: list[str]
    manuals: list[list[Path]]
    photographs: list[Path]
    drawings: list[Path]
    sprites: list[Path]


def unpack(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for package in " ".join([*FOR_TRAINING, *HELD_OUT, _WORDS]).split():
        if not (folder / package).exists():
            subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
            (archive,) = folder.glob(f"{package}_*.deb")
            subprocess.run(["dpkg", "-x", archive, folder / package], check=True)
            archive.unlink()


@functools.cache
def load(folder, held_out=False):
    unpack(folder)
    packages = HELD_OUT if held_out else FOR_TRAINING

    def find(names, *suffixes):
        groups = (sorted((folder / name).rglob("*")) for name in names.split())
        return [[p for p in group if p.name.endswith(suffixes) and not p.is_symlink()] for group in groups]

    def find_all(names, *suffixes):
        return [path for group in find(names, *suffixes) for path in group]

    fonts = {script: [] for script in _PROBES}
    for group in find(packages.fonts, ".ttf", ".otf", ".ttc"):
        letters = {path: TTFont(path, fontNumber=0, lazy=True).getBestCmap() or {} for path in group}
        for script, probe in _PROBES.items():
            fonts[script].append([path for path in group if all(ord(c) in letters[path] for c in probe)])
    lists = find_all(_WORDS, "english", "french", "ngerman")
    return Material(
        held_out,
        {script: list(filter(None, groups)) for script, groups in fonts.items() if any(groups)},
        [word for path in lists if path.stat().st_size > 1e5 for word in path.read_text().split()[::7]],
        list(filter(None, find(packages.manuals, ".pdf", ".pdf.gz"))),
        [path for path in find_all(packages.photographs, ".jpg") if 2e4 < path.stat().st_size < 6e6],
        [path for path in find_all(packages.drawings, ".png") if path.stat().st_size < 3e5],
        find_all(packages.sprites, ".png"),
    )
