import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from parti.images.parts import Parts, connections, describe_part_measures, part_measures


def rectangles(shape, *boxes):
    masks = np.zeros((len(boxes), *shape), bool)
    for mask, (left, top, right, bottom) in zip(masks, boxes, strict=True):
        mask[top:bottom, left:right] = True
    return masks


@pytest.mark.parametrize("scale", [1, 3, 7])
def test_a_row_of_three_squares_has_the_closed_form_at_any_resolution(scale):
    boxes = scale * np.array([(0, 0, 40, 40), (40, 0, 80, 40), (80, 0, 120, 40), (0, 60, 40, 90)])
    parts = Parts.from_masks(rectangles((90 * scale, 160 * scale), *boxes))
    assert connections(parts).tolist() == [[0, 1], [1, 2]]
    assert part_measures(parts, "sam") == pytest.approx(
        {"sam_parts": 4, "sam_connections": 2, "sam_connection_length": 1 / 3, "sam_aesthetic_measure": 1 / 6}
    )


@given(st.integers(0, 10_000))
def test_connections_match_dilated_masks(seed):
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, 16, (25, 2)) * 16 + rng.integers(0, 2, (25, 2))  # many meet at a word's edge
    masks = rectangles((256, 256), *np.hstack([corners, corners + rng.choice([15, 16, 32, 64], (25, 2))]))
    grown = ndimage.maximum_filter(masks, (1, 3, 3))
    touching = [[i, j] for i in range(25) for j in range(i + 1, 25) if (masks[i] & grown[j]).any()]
    areas = masks.sum((1, 2))
    expected = [[i, j] for i, j in touching if areas[i] <= 10 * areas[j] and areas[j] <= 10 * areas[i]]
    assert connections(Parts.from_masks(masks)).tolist() == expected


def test_a_wall_is_not_connected_to_the_small_things_on_it():
    parts = Parts.from_masks(rectangles((99, 99), (0, 0, 99, 99), (10, 10, 20, 20), (20, 10, 30, 30)))
    assert connections(parts).tolist() == [[1, 2]]


def test_masks_areas_and_centres_come_back():
    masks = rectangles((30, 50), (10, 3, 25, 14), (0, 0, 0, 0), (0, 0, 50, 30))
    parts = Parts.from_masks(masks)
    assert parts.areas.tolist() == [165, 1500]
    assert parts.centres.tolist() == [[17, 8], [24.5, 14.5]]
    assert np.array_equal(parts.mask(0), masks[0])
    assert part_measures(parts, "x")["x_connection_length"] == pytest.approx(math.hypot(7.5, 6.5) / 1500**0.5)


def test_parts_mostly_outside_the_subject_are_left_out():
    parts = Parts.from_masks(rectangles((20, 20), (0, 0, 20, 12), (0, 8, 10, 20)))
    assert parts.within(rectangles((20, 20), (0, 10, 20, 20))[0]).areas.tolist() == [120]


def test_no_parts_give_zeros_under_the_described_names():
    measures = part_measures(Parts.from_points((), (40, 60)), "mser")
    assert measures == {measure.name: 0 for measure in describe_part_measures("mser")}
