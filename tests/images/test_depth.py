import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import BeitConfig
from transformers.models.beit.modeling_beit import BeitRelativePositionBias

from parti.images import depth

RAMP = np.geomspace(1, 30, 3000, dtype=np.float32).reshape(60, 50)


@given(st.floats(0.05, 50))
def test_an_even_recession_has_the_closed_form_for_a_room_or_a_valley(scale):
    outer = 2 + 96 / 3
    assert list(depth.shares(depth.bands(RAMP * scale)).values()) == pytest.approx(
        [outer, 32, outer], abs=0.1
    )


def test_a_flat_wall_is_all_near():
    wall = np.random.default_rng(0).normal(5, 0.02, (40, 40)).astype(np.float32)
    assert depth.shares(depth.bands(wall)) == {"depth_near": 100, "depth_mid": 0, "depth_far": 0}


def test_the_sky_neither_counts_nor_stretches_the_bands_when_left_out():
    scene = np.vstack([np.full_like(RAMP, 900), RAMP])
    subject = scene < 900
    assert depth.shares(depth.bands(scene, subject), subject) == depth.shares(depth.bands(RAMP))


def test_an_empty_subject_means_the_whole_picture():
    nothing = np.zeros(RAMP.shape, bool)
    assert depth.shares(depth.bands(RAMP, nothing), nothing) == depth.shares(depth.bands(RAMP))


@pytest.mark.parametrize("grid", [(4, 4), (3, 7), (6, 2)])
@torch.inference_mode()
def test_the_position_bias_is_the_librarys(grid):
    module = BeitRelativePositionBias(BeitConfig(image_size=64))
    module.relative_position_bias_table.normal_(generator=torch.Generator().manual_seed(0))
    assert torch.allclose(depth._position_bias(module, grid), module(grid), atol=1e-5)
