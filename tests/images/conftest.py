import numpy as np
import pytest
from PIL import Image, ImageDraw


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PARTI_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def facade():
    """Draw a grey building with this many dark windows against a blue sky."""

    def draw(windows, seed=0, size=(448, 336)):
        picture = Image.new("RGB", (448, 336), (130, 175, 235))
        pen = ImageDraw.Draw(picture)
        pen.rectangle([0, 300, 448, 336], (90, 100, 70))
        pen.rectangle([40, 100, 408, 300], (176, 160, 140))
        for place in np.random.default_rng(seed).permutation(32)[:windows]:
            left, top = 56 + 44 * (place % 8), 114 + 46 * (place // 8)
            pen.rectangle([left, top, left + 24, top + 30], (40, 44, 52))
        return picture.resize(size, Image.Resampling.LANCZOS)

    return draw
