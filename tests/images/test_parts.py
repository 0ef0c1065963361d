import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from parti.images.part_names import describe_part_measures
from parti.images.parts import Parts, connections, contacts, part_measures


def rectangles(shape, *boxes):
    masks = np.zeros((len(boxes), *shape), bool)
    for mask, (left, top, right, bottom) in zip(masks, boxes, strict=True):
        mask[top:bottom, left:right] = True
    return masks


@pytest.mark.parametrize("scale", [1, 3, 7])
def test_a_row_of_three_squares_has_the_closed_form_at_any_resolution(scale):
    boxes = scale * np.array([(0, 0, 40, 40), (40, 0, 80, 40), (100, 0, 140, 40)])
    parts = Parts.from_masks(rectangles((90 * scale, 160 * scale), *boxes))
    assert contacts(parts).tolist() == [[0, 1]]
    assert connections(parts).tolist() == [[0, 1], [1, 2]]
    assert list(part_measures(parts, "sam").values()) == pytest.approx([3, 2, 5 / 12, 5 / 18])


@pytest.mark.parametrize("jitter", [0, 1])
@pytest.mark.parametrize("storeys", [1, 3])
def test_a_grid_of_windows_is_linked_step_by_step_however_exact_it_is(storeys, jitter):
    corners = 1 + np.mgrid[:10, :storeys].reshape(2, -1).T * (30, 40)
    corners += np.random.default_rng(0).integers(-jitter, jitter + 1, corners.shape)
    parts = Parts.from_masks(rectangles((120, 300), *np.hstack([corners, corners + 12])))
    across, up, diagonal = 9 * storeys, 10 * (storeys - 1), 9 * (storeys - 1)
    assert len(connections(parts)) == across + up + diagonal
    total = part_measures(parts, "x")["x_aesthetic_measure"] * len(parts) * math.sqrt(120 * 300)
    assert total == pytest.approx(30 * across + 40 * up + 50 * diagonal, rel=0.02)


def test_parts_in_contact_are_connected_across_a_part_between_them():
    parts = Parts.from_masks(rectangles((20, 60), (0, 0, 30, 20), (30, 0, 60, 20), (28, 8, 32, 12)))
    assert connections(parts).tolist() == [[0, 1], [0, 2], [1, 2]]


def test_one_part_has_no_connection_and_parts_with_one_centre_have_one_of_no_length():
    masks = rectangles((20, 20), (0, 0, 20, 20), (5, 5, 15, 15))
    assert list(part_measures(Parts.from_masks(masks[:1]), "x").values()) == [1, 0, 0, 0]
    assert list(part_measures(Parts.from_masks(masks), "x").values()) == [2, 1, 0, 0]


@given(st.integers(0, 10_000))
def test_contacts_match_dilated_masks(seed):
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, 16, (25, 2)) * 16 + rng.integers(0, 2, (25, 2))  # many meet at a word's edge
    masks = rectangles((256, 256), *np.hstack([corners, corners + rng.choice([15, 16, 32, 64], (25, 2))]))
    grown = ndimage.maximum_filter(masks, (1, 3, 3))
    touching = [[i, j] for i in range(25) for j in range(i + 1, 25) if (masks[i] & grown[j]).any()]
    areas = masks.sum((1, 2))
    expected = [[i, j] for i, j in touching if areas[i] <= 10 * areas[j] and areas[j] <= 10 * areas[i]]
    assert contacts(Parts.from_masks(masks)).tolist() == expected


def test_a_wall_is_not_in_contact_with_the_small_things_on_it():
    parts = Parts.from_masks(rectangles((99, 99), (0, 0, 99, 99), (10, 10, 20, 20), (20, 10, 30, 30)))
    assert contacts(parts).tolist() == [[1, 2]]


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
