from itertools import pairwise

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.stats import spearmanr

from parti.errors import PartiError
from parti.images import networks, phr2, quick, ridge
from parti.images.embedding import WIDTH
from parti.images.evaluation import errors
from parti.images.predictor import Predictor


def made_up_measures(count):
    names = [measure.name for measure in (*quick.MEASURES, *phr2.MEASURES)]
    values = np.random.default_rng(0).lognormal(2, 0.6, (count, len(names)))
    return [dict(zip(names, row, strict=True)) for row in values.tolist()]


def made_up_embeddings(count):
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(count, 6))
    return (causes @ rng.normal(size=(6, WIDTH)) + rng.normal(size=(count, WIDTH))).astype(np.float32), causes


def test_the_networks_have_the_papers_sizes():
    sizes = {
        name: [len(network.measures) + len(network.calibrated), *network.widths]
        for name, network in networks.NETWORKS.items()
    }
    links = {name: sum(a * b for a, b in pairwise(widths)) for name, widths in sizes.items()}
    assert (sizes["phr1.0"][0], links["phr1.0"]) == (5, 40)
    assert (sizes["phr1.1"][0], sum(sizes["phr1.1"]), links["phr1.1"]) == (10, 76, 550)
    assert sizes["phr2"] == [14, 128, 64, 32, 16, 8, 4, 2, 1]


@pytest.mark.parametrize("method", networks.NETWORKS)
def test_a_network_learns_and_survives_its_file(method, tmp_path):
    measures = made_up_measures(240)
    signal = np.log([row["mser_connections"] / row["mser_parts"] for row in measures])
    ratings = 5 + signal + np.random.default_rng(1).normal(0, 0.3, 240)
    predictor = networks.fit(method, "liking", measures[:180], ratings[:180], seed=0)
    predicted = predictor.predict(None, measures[180:])
    assert errors(ratings[180:], predicted).r2 > 0.6
    (tmp_path / "model").write_bytes(predictor.to_bytes())
    assert Predictor.load(tmp_path / "model").predict(None, measures[180:]) == pytest.approx(
        predicted, abs=1e-4
    )


def test_calibration_finds_an_audiences_formula():
    measures = made_up_measures(50)
    ratings = np.log([(row["sam_parts"] + 1) ** 2 / (row["sam_connections"] + 1) for row in measures])
    assert networks.calibrate(measures, ratings, "sam") == pytest.approx([0, -1, 2], abs=1e-6)


def test_ridge_learns_a_linear_rating():
    embeddings, causes = made_up_embeddings(90)
    ratings = 1000 + causes[:, 0]
    predictor = ridge.fit("liking", embeddings[:60], ratings[:60], ridge.tune(embeddings[:60], ratings[:60]))
    assert errors(ratings[60:], predictor.predict(embeddings[60:])).r2 > 0.85


def test_ridge_gives_the_same_by_pictures_as_by_columns(monkeypatch):
    embeddings, causes = made_up_embeddings(50)
    by_pictures = ridge.fit("liking", embeddings[:, :30], causes[:, 0], ridge.Setting(ridge.MIXES[0], 0.3))
    monkeypatch.setattr(ridge, "WIDTH", 30)
    by_columns = ridge.fit("liking", embeddings[:, :30], causes[:, 0], ridge.Setting(ridge.MIXES[0], 0.3))
    assert by_columns.predict(embeddings[:, :30]) == pytest.approx(
        by_pictures.predict(embeddings[:, :30]), abs=1e-4
    )


def test_ridge_does_not_blow_up_quiet_channels():
    embeddings, causes = made_up_embeddings(40)
    embeddings[:, ::2] *= 0.01
    scales = ridge.fit("liking", embeddings, causes[:, 0], ridge.Setting(ridge.MIXES[0], 0.3)).scales
    assert scales[::2] == pytest.approx(scales[1::2])
    assert (embeddings * scales).var(axis=0).sum() == pytest.approx(1, abs=1e-3)


def test_a_left_out_guess_ignores_that_pictures_own_rating():
    embeddings, causes = made_up_embeddings(30)
    changed = causes.copy()
    changed[7] += 50
    first, second = (
        ridge.left_out(embeddings, each, ridge.MIXES[0], (0.3,))[0] for each in (causes, changed)
    )
    assert first[7] == pytest.approx(second[7])
    assert first[8] != pytest.approx(second[8])


def test_errors():
    real, predicted = np.array([4.0, 4, 6, 6, 5]), np.array([5.0, 3, 6, 8, 5])
    found = errors(real, predicted)
    assert (found.rmse, found.r2, found.accuracy) == pytest.approx((1.2**0.5, 1 - 1.2 / 0.8, 84))
    assert found.spearman == pytest.approx(spearmanr(real, predicted).statistic)
    assert errors(real - 5, predicted).accuracy is None
    assert errors(real, np.full(5, 5.0)).spearman is None


def test_other_files_are_refused(tmp_path):
    (tmp_path / "text").write_text("hello")
    save_file({"weight": np.zeros(3)}, tmp_path / "other")
    save_file({}, tmp_path / "newer", {"parti-predictor": '{"version": 99}'})
    for name, message in {
        "text": "damaged",
        "other": "not made by",
        "newer": "version",
        "gone": "no such",
    }.items():
        with pytest.raises(PartiError, match=message):
            Predictor.load(tmp_path / name)
