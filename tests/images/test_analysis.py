import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from parti.errors import PartiError
from parti.images import diagrams
from parti.workflows.images_analysis import ANALYSES, analysis_picture, write_analyses

QUICK_KINDS = [analysis.kind for analysis in ANALYSES if not analysis.slow]


def test_explain_writes_every_quick_kind(parti, tmp_path, facade):
    facade(12, size=(448, 120)).save(tmp_path / "$front$.png")
    written = parti("images", "explain", tmp_path, "-o", tmp_path, "--json")
    assert [Path(path).name for path in written] == [f"$front$.{kind}.png" for kind in QUICK_KINDS]
    assert len({Path(path).read_bytes() for path in written}) == len(QUICK_KINDS)
    assert len(parti("images", "explain", tmp_path, "-o", tmp_path, "--kind", "subject", "--json")) == 1


def test_pictures_of_one_name_keep_apart_and_bad_ones_are_named(parti, tmp_path):
    for name, size in {"view.png": (300, 40), "VIEW.jpg": (300, 40), "icon.png": (9, 9)}.items():
        Image.new("RGB", size).save(tmp_path / name)
    result = parti("images", "explain", tmp_path, "-o", tmp_path / "out", "--kind", "subject", status=1)
    assert len(list((tmp_path / "out").iterdir())) == 2
    assert "icon.png: 9 × 9 pixels is too small" in result.stderr


@pytest.mark.parametrize("kind", QUICK_KINDS)
def test_a_blank_panorama_can_be_drawn(tmp_path, kind):
    Image.new("RGBA", (3000, 60)).save(tmp_path / "blank.png")
    assert Image.open(io.BytesIO(analysis_picture(tmp_path / "blank.png", kind))).width == 1600


def test_depth_bands_are_warm_when_near_and_cool_when_far():
    bands = np.tile(np.repeat(np.arange(3, dtype=np.uint8), 40), (30, 1))
    shares = dict.fromkeys(("depth_near", "depth_mid", "depth_far"), 100 / 3)
    sheet = Image.open(io.BytesIO(diagrams.depth_bands(Image.new("RGB", (120, 30), "grey"), bands, shares)))
    near, far = sheet.getpixel((200, 300)), sheet.getpixel((1400, 300))
    assert near[0] > near[2] + 40
    assert far[2] > far[0] + 30


def test_an_unknown_kind_lists_the_known_ones(tmp_path):
    with pytest.raises(PartiError, match="box-count"):
        analysis_picture(tmp_path / "any.png", "x-ray")


def test_a_renderers_own_passes_are_explained_and_never_overwritten(tmp_path, facade):
    for name in ("view.png", "view.subject.png"):
        facade(5).save(tmp_path / name)
    own = (tmp_path / "view.subject.png").read_bytes()
    for _ in range(2):
        written, problems = write_analyses([tmp_path], tmp_path, ["subject"])
        assert [path.name for path in written] == ["view.subject.subject.png"]
        assert "view.subject.png is not Parti's" in str(problems[0])
    assert (tmp_path / "view.subject.png").read_bytes() == own
