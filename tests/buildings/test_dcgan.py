import itertools
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from torch.nn.functional import pad, pixel_unshuffle, softplus

from parti.buildings.atlas import from_atlas, to_atlas
from parti.buildings.dcgan.contest import Contest
from parti.buildings.dcgan.examples import Example
from parti.buildings.dcgan.networks import LATENT, Discriminator, Generator, pack
from parti.buildings.dcgan.presets import PRESETS
from parti.buildings.dcgan.sampling import Dcgan, between, collapse, latent_of
from parti.buildings.storage import read_volume
from parti.buildings.volume import FLOOR, WALL, Volume
from parti.errors import PartiError
from parti.workflows import buildings_dcgan as workflow
from parti.workflows.buildings import Reading, save
from parti.workflows.buildings_dataset import build_dataset, read_tiles
from parti.workflows.buildings_dcgan import CHECKPOINT, WEIGHTS, read_examples, sample_dcgan, train_dcgan

THIN = (2, 2, 3, 4, 4, 6, 8)


@pytest.fixture(scope="module", autouse=True)
def thin_networks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(
            PRESETS,
            "tuned",
            replace(PRESETS["tuned"], generator_widths=THIN, discriminator_widths=THIN, batch=4),
        )
        patch.setitem(
            PRESETS, "paper", replace(PRESETS["paper"], generator_widths=THIN, discriminator_widths=THIN)
        )
        patch.setattr(workflow, "_WATCHED_SEEDS", 2)
        yield


def make_dataset(folder, volume, **reading):
    save(volume, folder / "house.npz")
    build_dataset([folder / "house.npz"], folder / "data", Reading(pitch=volume.pitch, **reading))
    return folder / "data"


@pytest.fixture(scope="module")
def dataset(house, tmp_path_factory):
    return make_dataset(
        tmp_path_factory.mktemp("set"), replace(house, labels=np.tile(house.labels, (2, 1, 1)))
    )


@pytest.fixture(scope="module")
def trained(dataset, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    train_dcgan([dataset], run, epochs=1)
    return run


@pytest.fixture
def run(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "my run 园")


@pytest.fixture
def no_drawing(monkeypatch):
    monkeypatch.setattr(workflow, "draw_sheet", lambda *_, **__: Image.new("RGB", (8, 8)))
    monkeypatch.setattr(workflow, "draw_curves", lambda _: Image.new("RGB", (8, 8)))


def test_the_paper_preset_has_the_papers_settings():
    paper = PRESETS["paper"]
    assert (LATENT, paper.rates, paper.batch, paper.epochs) == (100, (2e-4, 2e-4), 1, 500)


def test_the_packed_networks_compute_what_the_stock_ones_do():
    torch.manual_seed(0)
    generator = Generator(THIN).double()
    judge = Discriminator(spectral=True, widths=THIN).eval()
    latents = torch.randn(3, LATENT).double()
    atlases = generator(latents)
    assert atlases.shape == (3, 3, 512, 512)
    torch.testing.assert_close(generator.packed(latents), pack(atlases))
    assert torch.equal(pack(atlases), pixel_unshuffle(pad(atlases, (1, 1, 1, 1)), 2))
    atlases = atlases.detach().float()
    stock, packed = judge(atlases), judge.packed(pack(atlases[:1]), pack(atlases[1:]))
    torch.testing.assert_close(packed, stock)
    gradients = [torch.autograd.grad(logits.sum(), list(judge.parameters())) for logits in (stock, packed)]
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-4)


def test_the_spectral_norm_is_the_largest_singular_value():
    torch.manual_seed(0)
    judge = Discriminator(spectral=True, widths=THIN)
    for _ in range(200):
        weight, _ = judge._weights(3, torch.float32)
    assert torch.linalg.matrix_norm(weight.flatten(1), 2).item() == pytest.approx(1, abs=1e-3)


def test_one_shared_pass_gives_each_network_the_gradient_of_its_own_loss():
    contest = Contest(PRESETS["tuned"], [], plain=False, seed=0)
    generator, judge = contest.generator, contest.discriminator.eval()
    random = torch.Generator().manual_seed(0)
    real, latents = torch.randn(2, 3, 512, 512, generator=random), torch.randn(2, LATENT, generator=random)
    contest.shared_turn(pack(real), latents).loss.backward()
    logits = judge(generator(latents))
    losses = {generator: softplus(-logits), judge: softplus(-judge(real)) + softplus(logits)}
    for network, loss in losses.items():
        expected = torch.autograd.grad(loss.mean(), list(network.parameters()), retain_graph=True)
        for weight, gradient in zip(network.parameters(), expected, strict=True):
            assert (weight.grad - gradient).norm() <= 0.02 * gradient.norm()


def test_an_epoch_of_the_paper_preset_shows_each_tile_once_and_unchanged(dataset):
    examples = read_examples([dataset])
    contest = Contest(PRESETS["paper"], examples, plain=False, seed=0)
    shown = [contest.real_atlases(step, None)[0].permute(1, 2, 0) for step in range(len(examples))]
    decoded = [from_atlas((signs.add(1) * 127.5).byte().numpy()).tobytes() for signs in shown]
    assert sorted(decoded) == sorted(example.tile.labels.tobytes() for example in examples)


def test_crops_take_all_eight_symmetries_and_keep_their_height():
    labels = np.random.default_rng(0).integers(0, 5, (66, 64, 70), np.uint8)
    whole, rng = Volume(labels, 0.2), np.random.default_rng(0)
    seen = {Example(whole.window((0, 0, 3)), whole).varied(rng).tobytes() for _ in range(150)}
    crops = [labels[x : x + 64, :, 3:67][::way] for x in range(3) for way in (1, -1)]
    assert seen == {np.rot90(crop, turns).tobytes() for crop in crops for turns in range(4)}


def test_the_way_between_two_latents_keeps_their_length_and_ends_at_them():
    start, end = 10 * np.eye(LATENT, dtype=np.float32)[:2]
    assert between(start, end, 1 / 3)[:2] == pytest.approx([10 * np.cos(np.pi / 6), 5])
    assert between(start, end, 1) == pytest.approx(end, abs=1e-5)
    assert between(latent_of(4), latent_of(4), 0.3) == pytest.approx(latent_of(4), abs=1e-4)


def test_a_plain_atlas_decodes_to_material_labelled_by_its_shape(house):
    tile = house.window((0, 0, 0)).labels
    dim = (to_atlas(tile, plain=True) * (0.9, 0.5, 0.4) + 10).astype(np.uint8)
    labels = Dcgan(Generator(THIN), house.pitch, plain=True, single=False).volume(dim).labels
    assert np.array_equal(labels > 0, tile > 0)
    assert (labels == tile)[np.isin(tile, (WALL, FLOOR))].mean() > 0.8


@pytest.mark.parametrize("preset", ["tuned", "paper"])
def test_a_stopped_run_ends_as_an_unbroken_one(dataset, tmp_path, monkeypatch, no_drawing, preset):
    options = {"preset": preset, "epochs": 1, "seed": 5}
    whole = train_dcgan([dataset], tmp_path / "whole", **options)
    turns, taken = Contest.turns, []

    def pressing_ctrl_c(contest, step, rng):
        taken.append(step)
        if taken == [0, 1]:
            signal.raise_signal(signal.SIGINT)
        return turns(contest, step, rng)

    monkeypatch.setattr(Contest, "turns", pressing_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        train_dcgan([dataset], tmp_path / "broken", **options)
    train_dcgan([dataset], tmp_path / "broken", **options)
    assert taken == list(range(whole.steps))
    for file in (WEIGHTS, CHECKPOINT):
        torch.testing.assert_close(
            *(load_file(tmp_path / name / file) for name in ("whole", "broken")), rtol=0, atol=0
        )


def test_the_commands_go_on_training_then_sample_and_interpolate(parti, dataset, run, tmp_path):
    done = parti("buildings", "dcgan", "train", dataset, "-o", run, "--epochs", 2, "--json")
    assert done["tiles"] == len(read_tiles(dataset))
    assert 2 <= done["epochs"] < 2.5
    assert len(list(run.glob("sheets/*.jpg"))) == 2
    assert Image.open(run / "curves.png").width > 500
    seeds = parti("buildings", "dcgan", "sample", run, "--seed", 3, "-n", 2, "-o", tmp_path, "--json")
    volume = read_volume(Path(seeds[1]))
    assert (volume.labels.shape, volume.pitch) == ((64, 64, 64), 0.15)
    parti("buildings", "dcgan", "interpolate", run / WEIGHTS, 3, 4, "-n", 3, "-o", tmp_path)
    first, middle, last, three, four = (
        np.asarray(Image.open(path), int) for path in sorted(tmp_path.glob("atlases/*"))
    )
    assert max(np.abs(first - three).max(), np.abs(last - four).max()) <= 1
    assert (middle != first).any()
    assert np.array_equal(next(sample_dcgan(run, 1, 4)).atlas, four)
    assert np.array_equal(from_atlas(four), volume.labels)
    assert (tmp_path / "sheet.jpg").exists()


def test_minutes_count_over_all_sittings(dataset, tmp_path, no_drawing):
    def sitting(minutes):
        return train_dcgan([dataset], tmp_path, minutes=minutes, clock=itertools.count(0, 30).__next__)

    assert [sitting(minutes).steps for minutes in (1, 1.5, 1.5)] == [2, 3, 3]


@pytest.mark.parametrize("damage", [lambda data: data[:-999], lambda data: data[:-9] + b"123456789"])
def test_a_damaged_checkpoint_is_refused_and_nothing_is_lost(parti, dataset, run, damage, no_drawing):
    (run / CHECKPOINT).write_bytes(damaged := damage((run / CHECKPOINT).read_bytes()))
    weights, command = (run / WEIGHTS).read_bytes(), ("buildings", "dcgan", "train", dataset, "-o", run)
    assert "delete it to start again" in parti(*command, "--epochs", 1, status=1).stderr
    assert (run / CHECKPOINT).read_bytes() == damaged
    (run / CHECKPOINT).unlink()
    parti(*command, "--minutes", 1e-9)
    assert [path.read_bytes() for path in run.glob("generator-*")] == [weights]


def test_a_damaged_generator_is_written_anew_from_the_checkpoint(dataset, run, no_drawing):
    before = next(sample_dcgan(run)).atlas
    (run / WEIGHTS).write_bytes(b"rubbish")
    with pytest.raises(PartiError, match="damaged"):
        sample_dcgan(run)
    train_dcgan([dataset], run, epochs=1)
    assert next(sample_dcgan(run)).atlas == before


def test_bad_input_says_what_to_do(dataset, run, tmp_path):
    (tmp_path / "empty").mkdir()
    shutil.copy(dataset / "dataset.json", tmp_path / "empty")
    for message, call in {
        "not a data set. Make one": lambda: train_dcgan([tmp_path], tmp_path / "new"),
        "no training tiles.* Add buildings": lambda: train_dcgan([tmp_path / "empty"], tmp_path / "new"),
        "at least 8.* pool the sets": lambda: train_dcgan([dataset], tmp_path / "new", sets=["circulation"]),
        "above 0": lambda: train_dcgan([dataset], tmp_path / "new", minutes=float("nan")),
        "preset tuned, plain False. Use the same": lambda: train_dcgan(
            [dataset], run, preset="paper", plain=True
        ),
        "no trained DCGAN": lambda: sample_dcgan(tmp_path),
        "not a DCGAN's generator": lambda: sample_dcgan(run / CHECKPOINT),
    }.items():
        with pytest.raises(PartiError, match=message):
            call()
    assert not (tmp_path / "new").exists()


def test_pitches_may_differ_only_where_tiles_were_fitted(dataset, house, tmp_path):
    coarse = replace(house, pitch=0.2)
    with pytest.raises(PartiError, match=r"0\.15 m in .*0\.2 m in .*--pitch"):
        read_examples([dataset, make_dataset(tmp_path / "fixed", coarse)])
    pooled = read_examples([dataset, make_dataset(tmp_path / "fitted", coarse, fit=True)])
    assert len({example.tile.pitch for example in pooled}) > 2
    fitted, rng = pooled[-1], np.random.default_rng(0)
    assert np.count_nonzero(fitted.varied(rng)) == np.count_nonzero(fitted.tile.labels)


def test_real_tiles_do_not_count_as_collapsed(dataset):
    tiles = [example.tile.labels for example in read_examples([dataset])]
    assert collapse(tiles) is None
    assert "alike" in collapse([tiles[0]] * 4)
    assert "empty" in collapse([0 * tile for tile in tiles])
    assert "solid" in collapse([tile + 1 for tile in tiles])


def test_a_collapsed_run_stops_and_keeps_the_earlier_generator(dataset, run, monkeypatch, caplog, no_drawing):
    monkeypatch.setattr(workflow, "_WARM_UP_ATLASES", 0)
    monkeypatch.setattr(workflow, "latent_of", lambda _: latent_of(0))
    weights = (run / WEIGHTS).read_bytes()
    with pytest.raises(PartiError, match=r"collapsed by step .* another --seed"):
        train_dcgan([dataset], run, epochs=9, clock=itertools.count(0, 200).__next__)
    assert caplog.text.count("More training may mend that") == 4
    assert (run / WEIGHTS).read_bytes() == weights


def test_a_diverged_run_stops_and_keeps_its_checkpoint(dataset, run, monkeypatch):
    monkeypatch.setitem(PRESETS, "tuned", replace(PRESETS["tuned"], rates=(float("inf"),) * 2))
    checkpoint = (run / CHECKPOINT).read_bytes()
    with pytest.raises(PartiError, match=r"diverged.* another --seed"):
        train_dcgan([dataset], run, epochs=2)
    assert (run / CHECKPOINT).read_bytes() == checkpoint
