import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import unspeckle
from tests.files.pictures import pixels, posix_only, speckled
from unspeckle import despeckle
from unspeckle._picture.changes import count_changes, draw_changes
from unspeckle.sample import make_sample

GREY = speckled() * np.uint8(85)


def save(name, picture=GREY, format=None, **options):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, format, **options)
    return path


def tree(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("command", "function", "settings"),
    [
        ("clean --strength 1.5 --max-size 30", "clean", {"strength": 1.5, "max_size": 30}),
        (
            "despeckle --level 4 --connectivity 4 --noise-removal 0.1",
            "despeckle",
            {"level": 4, "connectivity": 4, "noise_removal": 0.1},
        ),
        (
            "clean --strength 0 --force-size 9 --tone dark",
            "clean",
            {"strength": 0, "force_size": 9, "tone": "dark"},
        ),
        ("despeckle --max-size 3", "despeckle", {"max_size": 3}),
        ("despeckle --labels --ignore 200", "despeckle", {"labels": True, "ignore": 200}),
        (
            "mask --hole-threshold -30 --order spots-first",
            "denoise_mask",
            {"hole_threshold": -30, "order": "spots-first", "foreground": "auto"},
        ),
    ],
)
def test_the_same_numbers_give_the_apis_pixels(run, command, function, settings):
    scan = make_sample()
    save("in.png", scan)
    run(f"{command} in.png -o out.png")
    assert_array_equal(pixels("out.png"), getattr(unspeckle, function)(scan, **settings))


def test_a_folder_as_people_have_it(run):
    names = ["UPPER.PNG", "two words é.tif", "really a png.jpg", "no extension"]
    for name in names:
        save(f"in/{name}", format="TIFF" if name.endswith("tif") else "PNG")
    save("in/photo.JPG")
    save("in/below/more.png")
    for stray in "notes.txt", "Thumbs.db", "._UPPER.PNG":
        Path("in", stray).write_text("BMW and P1 are no pictures")
    result = run("despeckle in -o out")
    assert sorted(tree("out")) == sorted([*names, "photo.png"])
    assert Image.open("out/really a png.jpg").format == "PNG"
    assert result.stdout.startswith("5 files: ")
    assert result.stdout.endswith("; 2 other files ignored; 1 subfolder ignored\n")
    assert "photo.JPG: the input is lossy, so it is written as lossless PNG" in result.stderr


def test_recursion_keeps_the_tree_and_leaves_out_its_own_output(run):
    save("in/a/1.png"), save("in/b/1.png")
    for _ in range(2):
        run("despeckle -r in -o in/out --format tif --overwrite")
    assert sorted(tree("in/out")) == ["a/1.tif", "b/1.tif"]


def test_a_bad_file_is_named_and_the_rest_go_on(run):
    save("good.png")
    Path("cut\x9b.png").write_bytes(Path("good.png").read_bytes()[:100])
    result = run("despeckle cut\x9b.png missing.png good.png -o out --json", status=1)
    assert "error: cut\\x9b.png: the file is truncated" in result.stderr
    assert "error: missing.png: " in result.stderr
    report = json.loads(result.stdout)
    assert [file["status"] for file in report["files"]] == ["failed", "failed", "done"]
    specks, changed = count_changes(GREY, despeckle(GREY))
    assert report["total"] == {
        "files": 1,
        "pages": 1,
        "specks": specks,
        "pixels": changed,
        "doubtful": 0,
        "failed": 2,
        "skipped": 0,
    }
    assert list(tree("out")) == ["good.png"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a/1.png", "say where the result goes"),
        ("a/1.png -o b/1.png", "1.png exists; pass --overwrite"),
        ("a/1.png -o a/1.png --overwrite", "only --in-place replaces inputs"),
        pytest.param("a/1.png -o link/ --overwrite", "only --in-place replaces inputs", marks=posix_only),
        ("a/1.png -o b/1.png --protect b/1.png --overwrite", "only --in-place replaces inputs"),
        ("a/1.png --dry-run --changes a/1.png --overwrite", "only --in-place replaces inputs"),
        ("a/1.png b/1.png -o out", "would both be written to"),
        ("b -o out", "would both be written to"),
        ("a/1.png -o x.png --changes x.png", "would both be written to"),
        ("a -o out.png", "a folder is needed"),
        ("a -o -", "standard output takes one file"),
        ("- -o a", "standard input has no name"),
        ("a --in-place -o out", "--in-place cannot be used with"),
        ("a/1.png -o out.svg", "cannot write .svg files"),
        ("a -o out --level 99", "from 0 to 20"),
        ("a -o out --noise-removal nan", "from 0 to 1"),
        ("a -o out --ignore 3,x", "must be numbers or nan"),
        ("a --output=", "a path is empty"),
        (". -o out", "pass --recursive"),
    ],
)
def test_wrong_usage_is_refused_before_any_work(run, words, message):
    save("a/1.png"), save("b/1.png"), save("b/1.jpg")
    if "link" in words:
        Path("link").symlink_to("a")
    before = tree()
    assert message in run(f"despeckle {words}", status=2).stderr
    assert tree() == before


def test_resuming_leaves_finished_files_alone(run):
    save("in/1.png"), save("in/2.jpg"), save("in/3.png")
    save("out/2.png", GREY[:1])
    assert "1 done before" in run("despeckle in -o out --skip-existing").stdout
    assert [len(pixels(f"out/{number}.png")) for number in (1, 2, 3)] == [37, 1, 37]
    run("despeckle in -o out --overwrite")
    assert len(pixels("out/2.png")) == 37


@posix_only
def test_in_place_keeps_permissions_and_links_and_refuses_lossy_files(run):
    real, lossy = save("in/real.png"), save("in/lossy.jpg").read_bytes()
    real.chmod(0o640)
    Path("in/link.png").symlink_to("real.png")
    assert "lossy.jpg: this JPEG file is lossy" in run("despeckle in --in-place", status=1).stderr
    assert Path("in/link.png").is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert_array_equal(pixels(real), despeckle(GREY))
    assert Path("in/lossy.jpg").read_bytes() == lossy
    assert len(tree()) == 3


def test_in_place_does_not_touch_a_file_with_no_specks(run):
    before = save("in.png", GREY * 0).stat()
    run("despeckle in.png --in-place")
    assert (os.stat("in.png").st_ino, os.stat("in.png").st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@posix_only
def test_a_private_scan_gives_a_private_result(run):
    save("in.png").chmod(0o600)
    run("despeckle in.png -o out.png --changes changes.png")
    assert [os.stat(name).st_mode & 0o777 for name in ("out.png", "changes.png")] == [0o600] * 2


@posix_only
def test_what_is_not_a_regular_file_is_never_replaced(run):
    save("in.png")
    os.mkfifo("pipe.png")
    assert "not a regular file" in run("despeckle in.png -o pipe.png --overwrite", status=1).stderr
    assert Path("pipe.png").is_fifo()


def test_standard_streams(run):
    result = run("despeckle - -o - --format tiff --json", input=save("in.png").read_bytes())
    assert_array_equal(pixels(io.BytesIO(result.stdout_bytes)), despeckle(GREY))
    assert json.loads(result.stderr)["files"][0]["format"] == "TIFF"


def test_a_dry_run_counts_and_draws_each_page(run):
    save("in.tif", save_all=True, append_images=[Image.fromarray(GREY.T)])
    assert "(2 pages)" in run("despeckle in.tif -o out.tif --dry-run --changes seen/").stdout
    assert sorted(tree()) == ["in.tif", "seen/in.changes-0001.png", "seen/in.changes-0002.png"]
    assert_array_equal(pixels("seen/in.changes-0002.png"), draw_changes(GREY.T, despeckle(GREY.T)))


def test_a_protected_area_is_untouched(run):
    protected = np.zeros(GREY.shape, bool)
    protected[:, :20] = True
    save("in.png"), save("small.png", GREY[:5]), save("keep.png", protected)
    result = run("despeckle in.png small.png -o out --protect keep.png", status=1)
    assert_array_equal(pixels("out/in.png"), despeckle(GREY, where=~protected))
    assert "is 53 x 37 pixels, but the picture is 53 x 5" in result.stderr


def test_the_choice_of_foreground_is_reported(run):
    square = np.pad(np.ones((20, 20), bool), 10)
    save("in/1.png", square), save("in/2.png", ~square)
    assert "foreground light on 1, dark on 1" in run("mask in --dry-run").stdout


def test_the_library_call_guards_files_too(run):
    save("in.png"), save("out.png", GREY[:1])
    before = tree()
    for arguments, options, message in [
        (["out.png"], {}, "exists"),
        (["in.png"], {"overwrite": True}, "is the input"),
        ([], {}, "either a destination or in_place"),
        (["new.png"], {"filter": "blur"}, "filter must be one of"),
        (["new.png"], {"strength": 9}, "strength must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            unspeckle.filter_file("in.png", *arguments, **options)
    assert tree() == before


def test_pictures_of_changes_keep_what_tells_inputs_apart(run):
    for name in "scan.001", "scan.002", "page.png", "page.tif", "cover.tif":
        save(f"in/{name}", format="TIFF")
    run("despeckle in --dry-run --changes seen")
    names = "cover", "page.png", "page.tif", "scan.001", "scan.002"
    assert sorted(tree("seen")) == [f"{name}.changes.png" for name in names]
