import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from parti.images.predictor import Predictor


@pytest.fixture(scope="module")
def jury(tmp_path_factory, facade):
    """Sixteen facades, rated by their number of windows."""
    folder = tmp_path_factory.mktemp("jury")
    for number in range(16):
        facade(2 * number, seed=number).save(folder / f"{number}.png")
    (folder / "ratings.csv").write_text("name,rating\n" + "".join(f"{n},{1 + n / 2}\n" for n in range(16)))
    return folder


@pytest.mark.parametrize("method", ["parti", "phr1.0"])
def test_train_then_score(parti, jury, tmp_path, facade, method):
    model = tmp_path / "new" / "calm.safetensors"
    command = "images", "train", jury / "ratings.csv", "-o", model, "--method", method, "--criterion", "calm"
    report = parti(*command, "--json")
    assert (report["trained_on"], report["tested_on"]) == (12, 4)
    assert report["test"]["rmse"] < 0.6 * report["baseline"]["rmse"]
    with Image.open(report["plot"]) as plot:
        assert plot.width == 1600
    for windows in (5, 25):
        facade(windows, seed=99).save(tmp_path / f"{windows}.png")
    few, many = parti("images", "score", tmp_path / "5.png", tmp_path / "25.png", "--model", model, "--json")
    assert (few["calm"], many["calm"]) == pytest.approx((2.25, 7.25), abs=1.5)

    model.write_bytes(replace(Predictor.load(model), versions={"quick": 0}).to_bytes())
    assert "Train it again" in parti("images", "score", jury, "--model", model, status=1).stderr


def test_copies_count_once_and_bad_pictures_are_named(parti, jury, tmp_path):
    folder = shutil.copytree(jury, tmp_path / "jury")
    shutil.copy(folder / "3.png", folder / "copy.png")
    (folder / "bad.png").touch()
    with (folder / "ratings.csv").open("a") as table:
        table.write("copy,3\nbad,1\nlost,2\n")
    model = tmp_path / "m.safetensors"
    result = parti(
        "images", "train", folder / "ratings.csv", "-o", model, "--method", "phr1.0", "--json", status=1
    )
    assert json.loads(result.stdout)["trained_on"] == 12
    assert "bad.png: the file is empty" in result.stderr
    assert "no picture 'lost'" in result.stderr


@pytest.mark.parametrize(
    ("rows", "message"), [("1,2\n2,3\n", "needs 12"), ("".join(f"{n},3\n" for n in range(16)), "same rating")]
)
def test_too_little_to_learn_from(parti, jury, tmp_path, rows, message):
    (tmp_path / "r.csv").write_text("name,rating\n" + rows)
    result = parti(
        "images", "train", tmp_path / "r.csv", "--pictures", jury, "-o", tmp_path / "m.safetensors", status=1
    )
    assert message in result.stderr
