import csv
import math
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageOps

from parti.errors import PartiError
from parti.formats.pictures import on_white, read_picture
from parti.images import quick
from parti.images.preparation import LINEAR, Options
from parti.images.subject import find_subject

SAME_DEFINITION = {
    "contrast": "rms_contrast",
    "balance": "balance",
    "edge_density": "edge_density",
    "edge_orientation_entropy": "edge_entropy_1st",
}


def grey(values):
    return Image.fromarray(np.rint(np.clip(values, 0, 255)).astype(np.uint8)).convert("RGB")


def test_values_match_the_aesthetics_toolbox(data):
    with (data / "rated" / "reference-measures.csv").open() as file:
        references = list(csv.DictReader(file))
    assert len(references) == 12
    for row in references:
        found = quick.measure(read_picture(data / "rated" / row["image"], quick.WORKING_SIZE))
        mean = np.dot([0.299, 0.587, 0.114], [float(row[f"mean_{channel}"]) for channel in "rgb"])
        assert found["brightness"] == pytest.approx(mean, abs=0.1)
        for ours, theirs in SAME_DEFINITION.items():
            assert found[ours] == pytest.approx(float(row[theirs]), rel=3e-4), ours
        enlarged = int(row["width"]) < quick.WORKING_SIZE
        expected = float(row["phog_self_similarity"])
        assert found["self_similarity"] == pytest.approx(expected, rel=0.03 if enlarged else 3e-4)


@pytest.mark.parametrize(("scale", "suffix"), [(2.7, ".png"), (1, ".jpg"), (0.75, ".webp")])
def test_another_size_or_format_gives_nearly_the_same(data, tmp_path, scale, suffix):
    picture = read_picture(data / "rated/savoias-interiors/images/interior023.jpg")
    copy = tmp_path / f"copy{suffix}"
    size = round(picture.width * scale), round(picture.height * scale)
    picture.resize(size, Image.Resampling.LANCZOS).save(copy, quality=90)
    again = quick.measure(read_picture(copy, quick.WORKING_SIZE))
    for name, value in quick.measure(picture).items():
        assert again[name] == pytest.approx(value, rel=0.2 if name.startswith("mser") else 0.05), name


@pytest.mark.parametrize("slope", [-1, -2, -3])
def test_fourier_slope_of_shaped_noise(slope):
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(448), np.fft.fftfreq(336)))
    phases = np.exp(2j * np.pi * np.random.default_rng(1).random(frequency.shape))
    field = np.fft.ifft2(np.maximum(frequency, 2 / 448) ** (slope / 2) * phases).real
    found = quick.measure(grey(128 + 30 * (field - field.mean()) / field.std()))
    assert found["fourier_slope"] == pytest.approx(slope, abs=0.15)


def test_closed_forms():
    halves = quick.measure(grey(np.tile(np.repeat([0, 255], 224), (336, 1))))
    assert (halves["brightness"], halves["contrast"]) == pytest.approx((127.5, 50), abs=0.01)
    assert halves["colourfulness"] == 0
    assert halves["mirror_symmetry"] == pytest.approx(0, abs=0.01)
    assert halves["edge_orientation_entropy"] < 1  # one direction, and its echo
    red = quick.measure(Image.new("RGB", (100, 100), "red"))
    assert red["colourfulness"] == pytest.approx(0.3 * math.hypot(255, 127.5))
    assert red["mirror_symmetry"] == 1


def test_symmetry_and_compression_tell_order_from_noise():
    noise = np.random.default_rng(0).integers(0, 256, (336, 448))
    loose, mirrored = (quick.measure(grey(values)) for values in (noise, (noise + noise[:, ::-1]) / 2))
    assert (loose["mirror_symmetry"], mirrored["mirror_symmetry"]) == pytest.approx((0.5, 1), abs=0.04)
    assert loose["edge_orientation_entropy"] == pytest.approx(math.log2(24), abs=0.03)
    assert loose["compression_complexity"] > 10 * quick.measure(grey(0 * noise))["compression_complexity"]


def test_each_window_is_one_part(facade):
    counts = [quick.measure(facade(windows))["mser_parts"] for windows in (4, 14, 30)]
    assert np.diff(counts) == pytest.approx([10, 16], abs=2)


@pytest.mark.parametrize("options", [Options(), Options(True, True)])
@pytest.mark.parametrize(
    "picture",
    [
        Image.new("RGB", (500, 400), "white"),
        Image.new("RGB", (32, 32), "black"),
        Image.new("RGBA", (300, 300)),
        Image.linear_gradient("L").resize((6000, 100)).convert("RGB"),
        Image.radial_gradient("L").resize((60, 3000)).convert("RGB"),
        ImageOps.expand(Image.new("RGB", (1, 1)), 100, "white"),
    ],
    ids=["blank", "least", "transparent", "panorama", "strip", "dot"],
)
def test_odd_pictures_give_every_measure_and_all_finite(picture, options):
    found = quick.measure(picture, options)
    assert list(found) == [measure.name for measure in quick.MEASURES]
    assert np.isfinite(list(found.values())).all()


@pytest.mark.parametrize("size", [(1, 1), (31, 31), (200, 8), (4000, 2)])
def test_too_small_is_refused(size):
    with pytest.raises(PartiError, match=r"too (small|thin)"):
        quick.measure(Image.new("RGB", size))


def test_a_transparent_background_is_a_white_one(facade):
    cut = facade(9).convert("RGBA")
    cut.putalpha(Image.fromarray(find_subject(facade(9))))
    assert quick.measure(cut) == quick.measure(on_white(cut))


def test_leaving_out_the_sky(facade):
    blue = facade(9)
    subject = find_subject(blue)
    assert subject[104:296, 44:404].all()
    assert not subject[:96].any()
    pixels = np.array(blue)
    pixels[(pixels == pixels[0, 0]).all(axis=2)] = 225, 228, 235
    alone = Options(subject_only=True)
    first, second = quick.measure(blue, alone), quick.measure(Image.fromarray(pixels), alone)
    for name in ("brightness", "contrast", "colourfulness", "fractal_dimension"):
        assert first[name] == pytest.approx(second[name], rel=0.05)
    assert first["colourfulness"] < 0.6 * quick.measure(blue)["colourfulness"]


def test_normalising_exposure_undoes_two_stops(facade):
    darker = Image.fromarray(np.interp(LINEAR[facade(9)] / 4, LINEAR, range(256)).round().astype(np.uint8))
    even = Options(normalise_exposure=True)
    first, second = quick.measure(facade(9), even), quick.measure(darker, even)
    assert quick.measure(darker)["brightness"] < 0.6 * quick.measure(facade(9))["brightness"]
    for name in ("brightness", "contrast", "edge_density"):
        assert first[name] == pytest.approx(second[name], rel=0.02)


def test_naming_the_measures_loads_no_heavy_library():
    script = "import sys, parti.images.quick; sys.exit(bool({'cv2', 'numba', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_longest_strip_is_still_measurable_once_reduced(tmp_path, facade):
    facade(9, size=(3000, 30)).save(tmp_path / "strip.png")
    assert quick.measure(read_picture(tmp_path / "strip.png", quick.WORKING_SIZE))["contrast"] > 0
