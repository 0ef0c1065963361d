import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import signal, stats

from parti import PartiError, add
from parti.buildings.evaluation.blending import blending
from parti.buildings.evaluation.copying import nearest
from parti.buildings.evaluation.figures import figures
from parti.buildings.evaluation.joins import compare_joins
from parti.buildings.evaluation.likeness import FARTHEST, Figures, gaps, likeness, real_against_real
from parti.buildings.evaluation.overlap import turned
from parti.buildings.evaluation.soundness import soundness
from parti.buildings.evaluation.windows import windows
from parti.buildings.flow import fitting
from parti.buildings.flow.sampling import Sampler
from parti.buildings.generator import massing_of
from parti.buildings.pieces import rescaled
from parti.buildings.storage import volume_bytes
from parti.buildings.synthetic.building import synthetic_building
from parti.buildings.volume import CIRCULATION, EMPTY, FLOOR, OTHER, WALL, Volume
from parti.workflows.buildings import Reading, save
from parti.workflows.buildings_dataset import build_dataset
from parti.workflows.buildings_evaluate import evaluate_buildings, tile_joins


def shell(length=40, width=30, storey=14, storeys=2, stair=CIRCULATION, rise=1):
    """Closed storeys. The lowest has a straight stair, whose steps are `rise` voxels high."""
    labels = np.full((length, width, storey * storeys + 1), WALL, np.uint8)
    labels[1:-1, 1:-1] = EMPTY
    labels[:, :, ::storey] = FLOOR
    if stair and storeys > 1:
        steps = storey // rise
        labels[8 : 8 + steps, 1:6, storey] = EMPTY
        for step in range(steps):
            labels[8 + step, 1:6, 1 : 1 + rise * (step + 1)] = stair
    return Volume(labels, 0.2)


def tile(volume):
    return volume.window((-2, -3, 0))


def varied(seed):
    rng = np.random.default_rng(seed)
    volume = shell(*rng.integers((34, 20, 13, 1), (60, 60, 17, 4)))
    across = volume.labels[:, rng.integers(9, 15)]
    across[across == EMPTY] = WALL
    return tile(volume)


def holed(volume, share, seed=0):
    kept = np.random.default_rng(seed).random(volume.labels.shape) > share
    return replace(volume, labels=volume.labels * kept)


def test_a_closed_box_has_the_figures_of_its_dimensions():
    found = soundness(tile(shell(stair=None)))
    assert found["room"] == found["walled_room"] == 38 * 28 * 13 * 2 / 64**3
    assert (found["connected"], found["wall_flatness"], found["slab_flatness"]) == (1, 1, 1)
    assert (found["storeys"], found["stair"]) == (2, 0)


def test_loose_material_counts_against_one_piece():
    volume = tile(shell())
    whole = np.count_nonzero(volume.labels)
    volume.labels[50:60, 50:60, 40:45] = WALL
    assert soundness(volume)["connected"] == whole / (whole + 500)


def test_bare_slabs_and_a_roofless_yard_enclose_nothing():
    slabs, yard = tile(shell(stair=None)), tile(shell(storeys=1))
    slabs.labels[slabs.labels == WALL] = EMPTY
    yard.labels[:, :, 14] = EMPTY
    for volume in (slabs, yard):
        assert (soundness(volume)["room"], soundness(volume)["storeys"]) == (0, 0)


def test_holes_spoil_flatness_and_windows_do_not():
    volume = tile(shell(stair=None))
    volume.labels[10:16, 3, 5:11] = EMPTY
    assert soundness(volume)["wall_flatness"] == 1
    rough = soundness(holed(volume, 0.2))
    assert max(rough["wall_flatness"], rough["slab_flatness"]) < 0.7


def test_only_a_whole_open_stair_can_be_walked():
    capped, broken, narrow = shell(), shell(), shell()
    capped.labels[:, :, 14] = FLOOR
    broken.labels[13:18, 1:6, 1:14] = EMPTY
    narrow.labels[:, 2:6][narrow.labels[:, 2:6] == CIRCULATION] = EMPTY
    assert soundness(tile(shell()))["stair"] == 1
    for volume in (capped, broken, narrow, shell(rise=2), shell(stair=WALL)):
        assert soundness(tile(volume))["stair"] == 0
    assert soundness(tile(shell(storeys=3)))["linked_storeys"] == 0.5
    assert "stair" not in soundness(tile(shell(storeys=1)))


def test_a_voxelized_house_is_sound_with_labels_or_without(house):
    for volume in (house, replace(house, labels=(house.labels > 0) * np.uint8(OTHER))):
        found = soundness(volume)
        assert (found["connected"], found["storeys"], found["stair"]) == (1, 2, 1)


def test_a_turn_or_a_mirror_changes_no_figure():
    volume = varied(1)
    for turn in (1, 6):
        other = replace(volume, labels=np.ascontiguousarray(turned(volume.labels, turn)))
        assert soundness(other) == pytest.approx(soundness(volume))


def test_blending_runs_from_pure_elements_to_a_chequerboard():
    apart = np.zeros((9, 9, 9), np.uint8)
    apart[0], apart[2:, :, 0] = WALL, FLOOR
    chequers = (np.indices((9, 9, 9)).sum(axis=0) % 2 + WALL).astype(np.uint8)
    for labels, expected in ((apart, 0), (chequers, 1)):
        found = blending(Volume(labels, 0.2))
        assert [found[name] for name in ("wall_blend", "floor_blend", "dithered")] == [expected] * 3
    swapped = np.array([EMPTY, FLOOR, WALL], np.uint8)[apart]
    assert (blending(Volume(apart, 0.2))["hybrid"], blending(Volume(swapped, 0.2))["hybrid"]) == (0, 1)
    assert blending(Volume(np.full((4, 4, 4), OTHER, np.uint8))) == {}


def test_windows_of_a_long_building_differ_and_a_small_one_is_kept_whole():
    cut = windows(shell(length=200))
    assert len({tuple(window.origin) for window in cut}) == len(cut) == 16
    (whole,) = windows(shell())
    assert np.array_equal(whole.trimmed().labels, shell().labels)


@pytest.mark.parametrize("turn", range(8))
def test_a_shifted_turned_and_spoilt_copy_is_found_in_a_large_building(turn):
    rng = np.random.default_rng(turn)
    large = shell(110, 90, storeys=6)
    large.labels[rng.integers(110, size=6)] = large.labels[:, rng.integers(90, size=5)] = WALL
    large.labels[rng.integers(110, size=300), rng.integers(90, size=300)] = WALL
    corner = tuple(rng.integers(-10, 40, 3).tolist())
    original = large.window(corner)
    copy = holed(replace(original, labels=turned(original.labels, turn)), 0.15)
    (match,) = nearest([copy], [varied(0), large, varied(1)])
    assert match.index == 1
    assert np.array_equal(large.window(match.corner).labels, original.labels)  # its storeys repeat
    assert match.iou == np.count_nonzero(copy.labels) / np.count_nonzero(original.labels)


def test_a_wall_counts_as_near_one_voxel_from_its_place_and_not_two():
    def room(wall):
        labels = np.zeros((64,) * 3, np.uint8)
        labels[:40, :40, 0] = labels[0, :40, :21] = labels[wall, :40, 2:21] = WALL
        return Volume(labels)

    one, two = nearest([room(21), room(22)], [room(20)])
    assert one.iou == two.iou == (1600 + 800) / (1600 + 800 + 2 * 760)
    assert (one.near, two.near) == (1, (1600 + 800) / (1600 + 800 + 760))


@pytest.mark.parametrize("seed", range(3))
def test_the_exact_search_agrees_with_a_full_correlation(seed):
    rng = np.random.default_rng(seed)
    shape, volume = rng.random((6, 9, 5)) < 0.6, rng.random(((70, 5, 6), (4, 7, 69), (8, 8, 8))[seed]) < 0.4
    sample, best = Volume(shape.astype(np.uint8)).window((-20, -31, -7)), 0
    held = signal.fftconvolve(volume * 1.0, np.ones((64,) * 3)).round()
    for turn in range(8):
        shared = signal.correlate(volume * 1.0, turned(sample.labels, turn) * 1.0, method="fft").round()
        best = max(best, (shared / (shape.sum() + held - shared)).max())
    (match,) = nearest([sample], [Volume(volume.astype(np.uint8))], exact_from=best - 0.01)
    assert match.iou == pytest.approx(best)


def numbers(values):
    return Figures.of([[{"rooms": value} if value is not None else {}] for value in values])


def test_a_gap_is_the_wasserstein_distance_and_a_missing_figure_is_farthest():
    one, other = np.random.default_rng(0).random(30), np.random.default_rng(1).random(17) + 0.2
    expected = stats.wasserstein_distance(one, other) / 2
    assert gaps(numbers(one), numbers(other), {"rooms": 2})["rooms"] == pytest.approx(expected)
    assert gaps(numbers([1, None]), numbers([1]), {"rooms": 1}) == {"rooms": FARTHEST / 2}


def test_a_building_with_many_windows_weighs_no_more_than_another():
    assert Figures.of([[{"rooms": 1}] * 9, [{"rooms": 5}], [{"rooms": 6}]]).median("rooms") == 5


def test_like_buildings_are_near_spoilt_ones_far_and_one_repeated_covers_little():
    real = Figures.of([[figures(varied(seed))] for seed in range(16)])
    others = [varied(seed) for seed in range(16, 32)]
    like = likeness(Figures.of([[figures(volume)] for volume in others]), real)
    spoilt = likeness(Figures.of([[figures(holed(volume, 0.2))] for volume in others[:8]]), real)
    repeated = likeness(Figures.of([[figures(varied(0))]] * 16), real)
    assert likeness(real, real).distance == 0
    assert 2 * max(like.distance, real_against_real(real).distance) < spoilt.distance
    assert min(like.precision, like.coverage) > 0.7
    assert (spoilt.precision, spoilt.coverage, repeated.precision) == (0, 0, 1)
    assert repeated.coverage < 0.5


def assembly(seed, seam=None):
    volume = shell(200, 24, stair=None)
    labels = volume.labels
    for x in np.random.default_rng(seed).integers(200, size=8):
        labels[x][labels[x] == EMPTY] = WALL
    volume = volume.window((0, -2, 0), (200, 28, 32))
    for x in (48, 96, 144) if seam else ():
        seam(volume.labels[x:])
    return volume, [(0, 48), (0, 96), (0, 144)]


def step_up(part):
    part[:] = np.roll(part, 1, axis=2)


def crack(part):
    part[0][part[0] == WALL] = EMPTY


def roughen(part):
    part[:2] *= np.random.default_rng(0).random(part[:2].shape) > 0.1


def test_joins_without_a_seam_do_not_stand_out():
    assert sum(compare_joins([assembly(seed), assembly(seed + 9)]).told_apart for seed in range(8)) <= 1


@pytest.mark.parametrize("seam", [step_up, crack, roughen])
def test_planted_seams_are_found(seam):
    found = compare_joins([assembly(0, seam), assembly(1, seam)])
    assert (found.joins, found.told_apart) == (6, True)


@pytest.fixture
def folders(tmp_path):
    for name, seeds in (("samples", (0, 1, 2)), ("real", (3, 4, 5, 6)), ("training", (7, 8))):
        for seed in seeds:
            save(varied(seed), tmp_path / name / f"{seed}.npz")
    return tmp_path / "samples", tmp_path / "real", tmp_path / "training"


def test_the_command_names_copies_and_counts_an_empty_sample(parti, folders):
    samples, real, training = folders
    save(replace(varied(7), labels=turned(varied(7).labels, 5)), samples / "copy.npz")
    save(holed(varied(0), 1), samples / "empty.npz")
    command = "buildings", "evaluate", samples, "--real", real, "--training", training
    found = parti(*command, "--json")
    targets = {target["name"]: target for target in found["targets"]}
    assert (targets["training_iou"]["value"], targets["training_iou"]["met"]) == (1, False)
    assert targets["connected"]["met"]
    *_, copy, empty = found["samples"]
    assert copy["nearest_training"]["name"] == str(training / "7.npz")
    assert all(s["nearest_sample"]["name"] != s["name"] for s in found["samples"][:-1])
    assert (empty["figures"]["connected"], empty["nearest_sample"]) == (0, None)
    text = parti(*command).stdout
    assert "missed" in text
    assert "copy.npz" in text.split("is a copy of")[1]


def test_a_study_is_judged_like_a_folder(folders, study):
    samples, real, _ = folders
    with pytest.raises(PartiError, match="holds no buildings"):
        evaluate_buildings(study.folder, real)
    add(study, samples / "0.npz")
    found = evaluate_buildings(study.folder, real)
    assert [(sample.name, sample.figures) for sample in found.samples] == [("0", figures(varied(0)))]
    assert [target.met for target in found.targets[-2:]] == [None, None]


def test_a_data_set_gives_what_it_holds_out_as_real_and_the_rest_as_training(parti, folders, tmp_path):
    _, real, _ = folders
    parti("buildings", "dataset", real, "--pitch", 0.2, "--test-share", 0.5, "-o", tmp_path / "data")
    found = evaluate_buildings(real, tmp_path / "data", tmp_path / "data")
    assert found.real_buildings == 2
    assert sum(sample.nearest_training.iou == 1 for sample in found.samples) == 2


def test_the_command_tests_joins_and_voxelizes_real_models(parti, tmp_path):
    for seed in range(2):
        save(assembly(seed, step_up)[0], tmp_path / "samples" / f"{seed}.npz")
    parti("buildings", "example", "-o", tmp_path / "house.glb")
    joins = "--join", "x", 48, "--join", "x", 96
    result = parti("buildings", "evaluate", tmp_path / "samples", "--real", tmp_path / "house.glb", *joins)
    assert "The joins can be told from the middles" in result.stdout
    assert "fewer than 8 joins" in result.stderr
    with pytest.raises(PartiError, match="No join runs through"):
        evaluate_buildings(tmp_path / "samples", tmp_path / "house.glb", joins=[(0, 500)])


def test_the_joins_of_a_generated_assembly_are_found_unasked(tmp_path, monkeypatch):
    numbers = itertools.cycle((WALL, FLOOR))
    monkeypatch.setattr(Sampler, "_tile", lambda _, guide, *__: np.full_like(guide, next(numbers)))
    massing = massing_of({"width": 30, "depth": 8, "storeys": 1, "plan": "block"})
    volume = Volume(Sampler(None, 0).fill(massing, 0), 0.2)
    changes = np.flatnonzero(np.diff(volume.labels[:, 20, 5])) + 1
    assert tile_joins(volume) == [(0, x) for x in changes] != []
    (tmp_path / "own.npz").write_bytes(volume_bytes(volume, massing))
    save(volume, tmp_path / "other.npz")
    save(shell(), real := tmp_path / "real.npz")
    assert evaluate_buildings(tmp_path / "own.npz", real).joins.joins >= len(changes) - 1
    assert evaluate_buildings(tmp_path / "other.npz", real).joins is None


def test_a_copy_is_found_across_a_data_sets_tiles_and_at_another_pitch(tmp_path):
    long = replace(assembly(0)[0], pitch=0.15)
    save(long, tmp_path / "long.npz")
    build_dataset([tmp_path / "long.npz"], tmp_path / "data", Reading(), test_share=0)
    save(replace(rescaled(long, 4 / 3).window((30, -9, 0)), pitch=0.2), tmp_path / "samples" / "copy.npz")
    save(shell(), real := tmp_path / "real.npz")
    (sample,) = evaluate_buildings(tmp_path / "samples", real, tmp_path / "data").samples
    assert sample.nearest_training.iou == 1
    assert sample.nearest_training.name.endswith("at 0.2 m")


def test_real_buildings_are_measured_at_the_samples_pitch(tmp_path):
    save(tile(shell()), tmp_path / "sample.npz")
    save(Volume(np.kron(shell().labels, np.ones((2, 2, 2), np.uint8)), 0.1), tmp_path / "fine.npz")
    assert evaluate_buildings(tmp_path / "sample.npz", tmp_path / "fine.npz").likeness.distance < 1e-6


def test_the_procedural_buildings_are_searched_on_request(folders, monkeypatch):
    samples, real, _ = folders
    monkeypatch.setattr(fitting, "PROCEDURAL", 3)
    save(synthetic_building(2)[0], samples / "0.npz")
    match = evaluate_buildings(samples / "0.npz", real / "3.npz", procedural=True).samples[0].nearest_training
    assert (match.name, match.iou) == ("procedural 2", 1)


def test_bad_files_are_named_and_doubtful_input_is_warned_of(parti, folders, tmp_path):
    samples, real, _ = folders
    (samples / "cut.npz").write_bytes(b"PK")
    save(replace(varied(9), pitch=0.15), samples / "fine.npz")
    save(replace(varied(9), pitch=0.5), real / "coarse.npz")
    result = parti("buildings", "evaluate", samples, "--real", real, "--training", real / "3.npz", status=1)
    assert "Samples: 3. Real buildings: 4." in result.stdout
    for words in (
        "cut.npz: it is cut short",
        "fine.npz: its pitch is 0.15 m",
        "coarse.npz: its pitch is 0.5 m",
        "3.npz is both real and training",
    ):
        assert words in result.stderr
    (tmp_path / "none").mkdir()
    for place, words in (
        (tmp_path / "none", "holds no files"),
        (tmp_path / "absent", "There is no folder"),
        (samples / "cut.npz", "No building in"),
    ):
        assert words in parti("buildings", "evaluate", place, "--real", real, status=1).stderr
