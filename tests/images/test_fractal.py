import math

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from parti.images import quick


def koch(start, end, depth):
    if depth == 0:
        return [start]
    third = (end - start) / 3
    corners = [start, start + third, start + third * (1 + np.exp(-1j * np.pi / 3)), end - third, end]
    return [point for leg in range(4) for point in koch(corners[leg], corners[leg + 1], depth - 1)]


def sierpinski(pen, corners, depth):
    if depth == 0:
        pen.polygon([tuple(corner) for corner in corners], fill=0)
        return
    for corner in corners:
        sierpinski(pen, (corners + corner) / 2, depth - 1)


def drawn(shape, size):
    page = Image.new("L", (size, size), 255)
    pen, low, high = ImageDraw.Draw(page), 0.06 * size, 0.93 * size
    if shape == "line":
        pen.line([(low, size // 3), (high, size // 3)], 0)
    elif shape == "slanted line":
        pen.line([(low, 0.2 * size), (high, 0.8 * size)], 0, width=2)
    elif shape == "square":
        pen.rectangle([low, low, 0.7 * size, 0.7 * size], 0)
    elif shape == "koch":
        ends = complex(low, 0.6 * size), complex(high, 0.6 * size)
        pen.line([(point.real, point.imag) for point in [*koch(*ends, 6), ends[1]]], 0)
    else:
        apex = (low + high) / 2, high - (high - low) * math.sqrt(3) / 2
        sierpinski(pen, np.array([(low, high), (high, high), apex]), 7)
    return page


KNOWN = {"line": 1, "slanted line": 1, "square": 2, "koch": math.log(4, 3), "sierpinski": math.log2(3)}


@pytest.mark.parametrize("size", [300, 500, 729, 1500])
@pytest.mark.parametrize("shape", KNOWN)
def test_known_dimensions(shape, size):
    found = quick.measure(drawn(shape, size).convert("RGB"))["fractal_dimension"]
    assert found == pytest.approx(KNOWN[shape], abs=0.05)


@pytest.mark.parametrize("shape", KNOWN)
def test_white_on_black_is_the_same_figure(shape):
    found = quick.measure(ImageOps.invert(drawn(shape, 600)).convert("RGB"))["fractal_dimension"]
    assert found == pytest.approx(KNOWN[shape], abs=0.05)


def test_a_square_has_the_edges_of_a_line():
    found = quick.measure(drawn("square", 500).convert("RGB"))["edge_fractal_dimension"]
    assert found == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(("colour", "dimension"), [("white", 0), ("black", 2)])
def test_a_blank_page_is_empty_or_full(colour, dimension):
    assert quick.measure(Image.new("RGB", (333, 333), colour))["fractal_dimension"] == pytest.approx(
        dimension
    )


def stroke(points, size, pen):
    """An antialiased line through complex points given in shares of the page."""
    page = Image.new("L", (3 * size, 3 * size), 255)
    ImageDraw.Draw(page).line([(3 * size * z.real, 3 * size * z.imag) for z in points], 0, 3 * pen, "curve")
    return page.reduce(3).convert("RGB")


CORNERS = 0.5 + 0.5j + 0.45 * np.exp(2j * np.pi * np.arange(4) / 3)
STROKES = {
    "shallow line": ([0.1 + 0.48j, 0.9 + 0.53j], 6, 1),
    "bold koch": ([*koch(0.03 + 0.6j, 0.97 + 0.6j, 4), 0.97 + 0.6j], 3, KNOWN["koch"]),
    "snowflake": ([z for side in range(3) for z in koch(*CORNERS[side : side + 2], 5)], 1, KNOWN["koch"]),
}


@pytest.mark.parametrize("size", [243, 500])
@pytest.mark.parametrize("shape", STROKES)
def test_the_pen_and_closing_a_curve_do_not_count(shape, size):
    points, pen, known = STROKES[shape]
    assert quick.measure(stroke(points, size, pen))["fractal_dimension"] == pytest.approx(known, abs=0.05)


def test_a_shallow_sierpinski_triangle_is_not_taken_for_a_thick_line():
    page = Image.new("RGB", (500, 500), "white")
    sierpinski(ImageDraw.Draw(page), np.array([(20, 470), (480, 470), (250, 72.0)]), 5)
    assert quick.measure(page)["fractal_dimension"] == pytest.approx(KNOWN["sierpinski"], abs=0.05)


def test_a_filled_panorama_is_not_a_line():
    assert quick.measure(Image.new("RGB", (3000, 100)))["fractal_dimension"] == pytest.approx(2)
