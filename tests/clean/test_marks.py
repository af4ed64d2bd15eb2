"""What `clean` keeps and what it removes."""

import functools

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tests.assertions import assert_identical
from tests.clean import sheets
from tests.clean.sheets import Sheet, near
from unspeckle import clean
from unspeckle.sample import make_sample

every_resolution = pytest.mark.parametrize("dpi", [150, 300, 600])
both_depths = pytest.mark.parametrize("render", [Sheet.bilevel, Sheet.grey])
SCREENS = {
    "fine halftone": functools.partial(sheets.halftone, pitch=4),
    "coarse halftone": functools.partial(sheets.halftone, pitch=8),
    "error diffusion": sheets.diffused,
    "ordered dither": sheets.ordered,
}


@every_resolution
@both_depths
@pytest.mark.parametrize("draw", sheets.MARKS)
def test_marks_stay(draw, render, dpi):
    sheet = Sheet()
    draw(sheet)
    page = render(sheet, dpi)
    assert_identical(clean(page), page)
    sheets.in_margins(sheet)
    dirty = render(sheet, dpi)
    assert_identical(clean(dirty)[dirty == page], page[dirty == page])


@every_resolution
@both_depths
@pytest.mark.parametrize("draw", sheets.MARKS)
def test_dirt_in_the_margins_goes(draw, render, dpi):
    sheet = Sheet()
    draw(sheet)
    page = render(sheet, dpi)
    sheets.in_margins(sheet)
    assert_identical(clean(render(sheet, dpi)), page)
    assert_identical(clean(~render(sheet, dpi)), ~page)


@pytest.mark.parametrize("dpi", [300, 600])
@both_depths
@pytest.mark.parametrize("soil", [sheets.between_lines, sheets.inside_letters, sheets.pinholes])
def test_dirt_among_the_letters_goes(soil, render, dpi):
    sheet = sheets.with_bar()
    page = render(sheet, dpi)
    soil(sheet)
    dirty = render(sheet, dpi)
    assert (dirty != page).any()
    assert_identical(clean(dirty), page)
    assert_identical(clean(~dirty), ~page)


@pytest.mark.parametrize("share", [0.001, 0.01, 0.03])
@pytest.mark.parametrize("draw", [sheets.accents, sheets.persian_dots, sheets.dot_leaders, sheets.music])
def test_marks_outlast_salt_and_pepper(draw, share):
    sheet = Sheet()
    draw(sheet)
    page = sheet.bilevel()
    noise = np.random.default_rng(0).random(page.shape) < share
    wrong = clean(page ^ noise) != page
    assert (wrong & ~noise).sum() < 0.001 * (~page).sum()
    assert wrong[noise & ~near(~page, 2)].mean() < 0.01


@pytest.mark.parametrize("share", [0.001, 0.01, 0.03])
@pytest.mark.parametrize("draw", [sheets.accents, sheets.persian_dots, sheets.dot_leaders, sheets.music])
def test_salt_goes_from_the_strokes(draw, share):
    sheet = Sheet()
    draw(sheet)
    page = sheet.bilevel()
    noise = np.random.default_rng(0).random(page.shape) < share
    assert (clean(page ^ noise) != page)[noise & ~near(page, 1)].mean() < 0.3


@both_depths
def test_white_print_on_a_black_panel(render):
    sheet = Sheet()
    sheet.write(140, 380, "It is white, in a jiffy.")
    page = render(sheet)
    sheet.dot(700, 460, 1.5)
    sheet.dot(700, 620, 1.5)
    dirty = render(sheet)
    for picture in page, dirty:
        picture[260:540, 60:900] = ~picture[260:540, 60:900]
    assert_identical(clean(dirty), page)


every_screen = pytest.mark.parametrize("screen", SCREENS.values(), ids=SCREENS)
every_shading = pytest.mark.parametrize(
    "tones",
    [
        sheets.clouds(0),
        np.tile(np.linspace(0, 255, 600).astype(np.uint8), (400, 1)),
        np.full((400, 600), 245, np.uint8),
    ],
    ids=["photograph", "ramp", "tint"],
)


@every_screen
@every_shading
def test_screens_stay(screen, tones):
    assert_identical(clean(screen(tones)), screen(tones))


@every_screen
@every_shading
def test_a_page_with_a_screen_comes_clean(screen, tones):
    picture = screen(tones)
    sheet = Sheet()
    page = sheet.bilevel()
    for x, y in (20, 30), (900, 60), (970, 680):
        sheet.dot(x, y, 1.5)
    dirty = sheet.bilevel()
    page[260:660, 100:700] = dirty[260:660, 100:700] = picture
    assert_identical(clean(dirty), page)


@both_depths
@pytest.mark.parametrize("lines", [(), ("7",)], ids=["blank", "one figure"])
def test_a_nearly_blank_page(lines, render):
    sheet = Sheet(lines)
    page = render(sheet)
    sheets.in_margins(sheet)
    assert_identical(clean(render(sheet)), page)


@both_depths
def test_line_art_without_text(render):
    sheet = Sheet(())
    sheets.hairlines(sheet)
    page = render(sheet)
    sheets.in_margins(sheet)
    assert_identical(clean(render(sheet)), page)


@both_depths
def test_the_points_of_a_chart_stay(render):
    sheet = Sheet()
    sheets.chart(sheet)
    assert_identical(clean(render(sheet)), render(sheet))


@both_depths
def test_the_points_of_a_sparse_chart_stay_at_a_high_resolution(render):
    sheet = Sheet(())
    sheet.line([(40, 30), (40, 660), (970, 660)], 2)
    for x, y in np.random.default_rng(3).uniform((80, 50), (950, 630), (30, 2)):
        sheet.dot(x, y, 2.9)
    assert_identical(clean(render(sheet, 600)), render(sheet, 600))


@both_depths
def test_blotted_footnote_stars_stay_in_a_dusty_table(render):
    sheet = Sheet(())
    for row, y in enumerate(range(80, 660, 40)):
        for column, x in enumerate(range(100, 900, 200)):
            end = sheet.write(x, y, str(1009 + 317 * row + 1193 * column), 32)
            for star in range({3: 1, 7: 2}.get((row + 5 * column) % 13, 0)):
                sheet.dot(end + 9 + 16 * star, y - 15, 4.5)
    page = render(sheet)
    sheets.in_margins(sheet)
    assert_identical(clean(render(sheet)), page)


@both_depths
def test_a_small_cutting_comes_clean(render):
    sheet, cutting = Sheet(sheets.LINES[:1]), np.s_[35:135, 90:350]
    page = render(sheet)
    sheet.dot(250, 115, 1)
    assert_identical(clean(render(sheet)[cutting]), page[cutting])


def test_ink_broken_by_a_threshold_stays():
    sheet = Sheet(())
    for y in range(60, 700, 70):
        sheet.write(60, y, sheets.LINES[1], 20)
        sheet.write(500, y, sheets.LINES[0], 20)
    ink = sheet.bilevel() < (np.random.default_rng(0).random((700, 1000)) < 0.65)
    assert (~clean(~ink))[ink].mean() > 0.98


def test_the_crumbs_of_type_struck_through_a_ribbon_stay():
    sheet = Sheet()
    weave = Image.fromarray(np.random.default_rng(0).integers(256, size=(700, 1000), dtype=np.uint8))
    page = sheet.ink(600) / 255 * np.array(weave.resize((2000, 1400), Image.Resampling.BICUBIC)) < 100
    dirty = page.copy()
    dirty[600:603, 300:303] = dirty[900:902, 1500:1502] = False
    assert_identical(clean(dirty, tone="dark"), page)


def test_the_counters_of_heavy_figures_stay_in_an_enlarged_scan():
    sheet = Sheet(())
    for place in range(12):
        sheet.write(80 + 70 * place, 150 + 37 * place, "8964"[place % 4], 26)
    grey = Image.fromarray(sheet.grey(150)).filter(ImageFilter.GaussianBlur(0.6))
    page = (np.array(grey) > 200).repeat(2, axis=0).repeat(2, axis=1)
    assert_identical(clean(page), page)


@pytest.mark.parametrize("size", [10, 12, 14, 18])
def test_small_rendered_text_is_unchanged(size):
    image = Image.new("L", (420, 200), 255)
    ImageDraw.Draw(image).text((10, 10), "\n".join(sheets.LINES * 4), 0, ImageFont.load_default(size))
    assert_identical(clean(image), np.array(image))


@pytest.mark.parametrize("seed", range(3))
def test_a_photograph_is_unchanged(seed):
    photograph = np.dstack([sheets.clouds(seed), sheets.clouds(seed), sheets.clouds(seed + 9)])
    assert_identical(clean(photograph), photograph)


@pytest.mark.parametrize("seed", range(3))
def test_a_glint_in_a_photograph_stays(seed):
    y, x = np.indices((400, 600))
    glaze = np.where(np.hypot(x - 300, y - 200) < 90, 30 + x / 8, sheets.clouds(seed))
    photograph = (glaze + 170 * np.exp(-((x - 280) ** 2 + (y - 190) ** 2) / 3)).astype(np.uint8)
    assert_identical(clean(photograph), photograph)


def test_a_rough_texture_is_unchanged():
    gravel = np.random.default_rng(0).normal(128, 40, (150, 200)).clip(0, 255).astype(np.uint8)
    texture = np.array(Image.fromarray(gravel).resize((400, 300), Image.Resampling.BICUBIC))
    assert_identical(clean(texture), texture)


def test_a_starry_sky_is_unchanged():
    stars = sheets.dust((300, 400), np.ones((300, 400), bool))
    sky = (sheets.clouds(0, (300, 400)) // 16 + 230 * stars).astype(np.uint8)
    assert_identical(clean(sky), sky)


def test_pixel_art_is_unchanged():
    sprite = np.zeros((96, 128, 3), np.uint8)
    sprite[:] = 110, 180, 250
    y, x = np.indices((96, 128))
    sprite[(y > 80) | ((y > 72) & ((x + y) % 2 == 0))] = 60, 140, 50
    sprite[40:72, 50:70] = 20
    sprite[41:71, 51:69] = 240, 190, 150
    sprite[47, 55] = sprite[47, 64] = sprite[54, 57:63] = 20
    assert_identical(clean(sprite), sprite)


def test_a_flat_map_is_unchanged():
    sheet = Sheet(())
    sheets.winding_dashes(sheet)
    sheets.hairlines(sheet)
    sheet.dot(sheet.write(600, 520, "Linz ", 30), 512, 3)
    y, x = np.indices((700, 1000))
    land = np.where((y > 300 + 60 * np.sin(x / 70))[..., None], (250, 240, 190), (160, 200, 240))
    picture = (land * (sheet.grey() / 255)[..., None]).astype(np.uint8)
    assert_identical(clean(picture), picture)


def test_the_sample_keeps_a_full_stop_that_has_dust_beside_it():
    stop = np.s_[273:279, 479:485]
    assert make_sample()[stop].min() < 60
    assert_identical(clean(make_sample())[stop], make_sample()[stop])


def test_the_sample_comes_clean():
    sample = make_sample()
    assert_identical(make_sample(), sample)
    cleaned = clean(sample)
    margins = np.s_[:50], np.s_[565:], np.s_[:, 850:]
    assert all(sample[margin].min() < 100 and cleaned[margin].min() > 190 for margin in margins)
    assert (cleaned != sample).mean() < 0.02
