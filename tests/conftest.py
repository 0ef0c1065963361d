import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import settings
from PIL import Image

from parti import Study, add
from parti.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts out deaf to Ctrl-C


@pytest.fixture(scope="session")
def data():
    """The real data sets, which are kept beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def parti():
    """Run a command; check its exit status; return its JSON if it was asked for, else the result."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments and status == 0 else result

    return run


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PARTI_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def study(tmp_path):
    with Study(tmp_path / "my study 园", create=True) as opened:
        yield opened


@pytest.fixture(scope="session")
def picture():
    """Save a small picture of coloured blocks that differs with its seed."""

    def save(path, seed=0, **options):
        blocks = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), dtype=np.uint8)
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(blocks).resize((128, 96), Image.Resampling.NEAREST).save(path, **options)
        return path

    return save


@pytest.fixture
def tabled(study, tmp_path):
    """A study of 60 rows, d0 to d59, in which `height` rises with the number and the rest is noise."""
    rng = np.random.default_rng(0)
    lines = ["name,in:height,in:width,in:facing,out:steel"]
    for number in range(60):
        width = rng.integers(4, 20)
        lines.append(f"d{number},{number / 2},{width},{rng.choice(['South', 'East'])},{number / 2 + width}")
    (tmp_path / "rows.csv").write_text("\n".join(lines))
    add(study, tmp_path / "rows.csv")
    return study


@pytest.fixture(scope="session")
def browser():
    """Chromium from PARTI_CHROMIUM or the PATH, else the one that Playwright installed."""
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=os.environ.get("PARTI_CHROMIUM", found), args=["--enable-unsafe-swiftshader"]
        )
        yield chromium
        chromium.close()
