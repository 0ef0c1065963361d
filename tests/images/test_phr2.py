"""The real models, on as few pictures as will do: each costs several seconds."""

import csv
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from parti.errors import PartiError
from parti.formats.pictures import read_picture
from parti.images import phr2


def test_a_real_interior_gets_nearly_the_stock_measures(data):
    with (Path(__file__).parents[2] / "benchmarks" / "phr2_stock.csv").open(encoding="utf-8") as table:
        stock = next(row for row in csv.DictReader(table) if "interior066" in row["image"])
    measures = phr2.measure(read_picture(data / "rated" / stock["image"]))
    assert measures == pytest.approx({m.name: float(stock[m.name]) for m in phr2.MEASURES}, rel=0.25)


def test_a_large_transparent_panorama_counts_only_the_blocks_of_its_subject():
    picture = Image.new("RGBA", (2400, 300))
    for index, colour in enumerate(["firebrick", "navy", "darkgreen", "black"]):
        left = 300 + 200 * index + 900 * (index == 3)
        ImageDraw.Draw(picture).rectangle((left, 60, left + 199, 240), colour)
    subject = np.array(picture.getchannel("A")) > 0
    subject[:, 1200:] = False
    measures = phr2.measure(picture, subject)
    assert 3 <= measures["sam_parts"] <= 5  # three blocks, and perhaps groups of them
    assert measures["sam_connections"] >= 2
    assert measures["depth_near"] + measures["depth_mid"] + measures["depth_far"] == pytest.approx(100)


def test_a_blank_strip_has_finite_measures_and_hardly_a_part():
    measures = phr2.measure(Image.new("RGB", (40, 440), "white"))
    assert all(map(math.isfinite, measures.values()))
    assert measures["sam_parts"] <= 3


def test_a_tiny_picture_is_refused():
    with pytest.raises(PartiError, match="too small"):
        phr2.measure(Image.new("RGB", (8, 8)))


def test_the_estimate_grows_with_the_count():
    assert 0 == phr2.estimate_seconds(0) < phr2.estimate_seconds(1) < phr2.estimate_seconds(100)


def test_naming_the_measures_does_not_load_pytorch():
    code = "import sys, parti.images.phr2; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
