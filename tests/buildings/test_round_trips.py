import struct
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from parti.buildings.atlas import atlas_bytes, from_atlas, read_atlas, to_atlas
from parti.buildings.example import box
from parti.buildings.meshing import dithered, signed_distance, to_scene
from parti.buildings.storage import read_volume
from parti.buildings.tiles import join_tiles, split_tiles
from parti.buildings.volume import CIRCULATION, FLOOR, WALL, Volume
from parti.buildings.voxelize import voxelize
from parti.errors import PartiError
from parti.geometry.scene import Scene
from parti.workflows.buildings import save


def noise(shape, seed=0, fill=0.5):
    rng = np.random.default_rng(seed)
    labels = (rng.integers(1, 5, shape) * (rng.random(shape) < fill)).astype(np.uint8)
    labels[0, 0, 0] = labels[-1, -1, -1] = WALL
    return Volume(labels, 0.2, np.array([-3.1, 250.0, 0.7]), bool(seed % 2))


def assert_same(one, other):
    assert np.array_equal(one.labels, other.labels)
    assert (one.pitch, one.conservative) == (other.pitch, other.conservative)
    assert one.origin == pytest.approx(other.origin)


def test_an_atlas_loses_nothing(tmp_path):
    volume = noise((64, 64, 64), 1)
    (tmp_path / "a.png").write_bytes(atlas_bytes(volume))
    assert_same(read_atlas(tmp_path / "a.png"), volume)
    blurred = to_atlas(volume.labels) * 0.7 + np.random.default_rng(0).uniform(0, 70, (512, 512, 3))
    assert np.array_equal(from_atlas(blurred.astype(np.uint8)), volume.labels)
    assert np.array_equal(from_atlas(to_atlas(volume.labels, plain=True)) > 0, volume.labels > 0)


def test_an_atlas_has_the_papers_colours_and_reads_as_plans():
    labels = np.zeros((64, 64, 64), np.uint8)
    labels[0, 63, 0], labels[1, 63, 1], labels[0, 0, 8] = WALL, CIRCULATION, FLOOR
    assert to_atlas(labels)[[0, 0, 127], [0, 65, 0]].tolist() == [[0, 255, 0], [255, 0, 0], [0, 0, 255]]


def test_tiles_join_back_exactly():
    volume = noise((130, 64, 70))
    tiles = list(split_tiles(volume).values())
    assert [tile.labels.shape for tile in tiles] == [(64, 64, 64)] * 6
    assert_same(join_tiles(tiles[::-1]), volume)
    with pytest.raises(PartiError, match="different pitches"):
        join_tiles([tiles[0], replace(tiles[1], pitch=0.3)])
    with pytest.raises(PartiError, match="side by side"):
        join_tiles([tiles[0], tiles[0]])


@pytest.mark.parametrize("suffix", [".npz", ".vox"])
def test_files_lose_nothing(tmp_path, suffix):
    volume = noise((301, 7, 259), 1, 0.05)
    save(volume, tmp_path / f"v{suffix}")
    assert_same(read_volume(tmp_path / f"v{suffix}"), volume)


def test_a_file_written_by_a_user_is_read(tmp_path, house):
    np.savez(
        tmp_path / "v.npz",
        labels=np.asfortranarray(house.labels.astype(int)),
        pitch=0.15,
        origin=house.origin,
    )
    assert_same(read_volume(tmp_path / "v.npz"), replace(house, conservative=False))


@pytest.mark.parametrize("kind", [bool, np.float32, np.uint8])
def test_plain_arrays_are_labelled_by_shape(tmp_path, house, kind):
    np.save(tmp_path / "v.npy", np.rot90(house.labels > 0, -1, (1, 2)).astype(kind))
    labels = read_volume(tmp_path / "v.npy", up="y").labels
    assert np.array_equal(labels > 0, house.labels > 0)
    assert (labels == house.labels)[labels > 0].mean() > 0.85
    assert (labels[house.labels == CIRCULATION] == CIRCULATION).mean() > 0.7


def test_a_vox_file_with_no_scene_is_read(tmp_path):
    body = (
        b"SIZE"
        + struct.pack("<5i", 12, 0, 3, 4, 5)
        + b"XYZI"
        + struct.pack("<3i8B", 12, 0, 2, 0, 0, 0, 9, 2, 1, 4, 77)
    )
    (tmp_path / "v.vox").write_bytes(b"VOX " + struct.pack("<i4s2i", 150, b"MAIN", 0, len(body)) + body)
    assert np.argwhere(read_volume(tmp_path / "v.vox").labels).tolist() == [[0, 0, 0], [2, 1, 4]]


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"labels": np.ones((4, 4))}, "3D array"),
        ({"a": np.ones((2, 2, 2)), "b": np.ones((2, 2, 2))}, "one 3D array"),
        ({"labels": np.full((2, 2, 2), 9), "pitch": 0.1}, "from 0 to 4"),
        ({"labels": np.ones((2, 2, 2)), "pitch": -1}, "above 0"),
        ({"labels": np.ones((2, 2, 2)), "pitch": [1, 1, 2]}, "not cubes"),
        ({"labels": np.ones((2, 2, 2)), "version": 99}, "newer"),
        ({"labels": np.full((2, 2, 2), np.nan)}, "not numbers"),
        ({"labels": np.full((2, 2, 2), None)}, "not a voxel array"),
    ],
)
def test_bad_arrays_are_named_with_their_cause(tmp_path, arrays, cause):
    np.savez(tmp_path / "v.npz", **arrays)
    with pytest.raises(PartiError, match=rf"v\.npz: .*{cause}"):
        read_volume(tmp_path / "v.npz")


@pytest.mark.parametrize("smooth", [False, True])
@given(seed=st.integers(0, 10**6), fill=st.floats(0, 1))
def test_any_volume_gives_a_closed_outward_mesh(smooth, seed, fill):
    mesh = to_scene(noise((7, 6, 5), seed, fill), smooth=smooth).meshes[0]
    solid = trimesh.Trimesh(mesh.vertices, mesh.faces)
    assert solid.is_watertight
    assert solid.is_winding_consistent
    assert solid.volume > 0


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".stl"])
def test_saved_models_are_watertight(tmp_path, house, suffix):
    save(house, tmp_path / f"m{suffix}", blend=0.2)
    solid = trimesh.load_mesh(BytesIO((tmp_path / f"m{suffix}").read_bytes()), suffix[1:])
    solid = trimesh.Trimesh(solid.vertices, solid.faces)
    assert solid.is_watertight
    assert sorted(solid.extents) == pytest.approx([6.42, 9.9, 14.9], abs=0.15)


@given(seed=st.integers(0, 10**6))
def test_a_turned_slab_comes_back_within_one_voxel(seed):
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    half = np.array([1.5, 1.0, 0.3])
    slab = box(-half, half, "IfcSlab")
    model = to_scene(voxelize(Scene([replace(slab, vertices=slab.vertices @ turn)]))).meshes[0]
    beyond = np.abs(model.vertices @ turn.T) - half
    distance = np.linalg.norm(beyond.clip(0), axis=1) + np.minimum(beyond.max(axis=1), 0)
    assert np.abs(distance).max() < 0.15


def test_signed_distance_is_exact_near_the_surface():
    material = ndimage.binary_dilation(noise((20, 20, 20), 0, 0.003).labels, iterations=3)
    exact = ndimage.distance_transform_edt(material) + ndimage.distance_transform_edt(~material)
    assert signed_distance(material) == pytest.approx(
        (exact.clip(max=3) - 0.5) * (1 - 2 * material), abs=1e-5
    )


def test_dithering_mixes_labels_only_near_a_junction():
    labels = np.full((40, 30, 30), WALL, np.uint8)
    labels[20:] = FLOOR
    mixed = dithered(Volume(labels, 0.1), 0.2, 0).labels
    share = (mixed == FLOOR).mean(axis=(1, 2))
    assert share[[0, 17, 19, 20, 22, 39]] == pytest.approx([0, 0.11, 0.4, 0.6, 0.89, 1], abs=0.05)
    assert np.array_equal(mixed, dithered(Volume(labels, 0.1), 0.2, 0).labels)


def test_a_smooth_model_keeps_a_rooms_corners_within_one_voxel():
    # The worst case: each wall's face lies at the far side of the voxels that it touches.
    labels = np.pad(np.zeros((8, 8, 8), np.uint8), 3, constant_values=WALL)
    mesh = to_scene(Volume(labels, 1.0, conservative=True), smooth=True).meshes[0]
    centres = mesh.vertices[mesh.faces].mean(axis=1)
    assert (5 - np.abs(centres - 7).max(axis=1)).max() < 1
