"""Pictures a second of `parti images measure` and `score`, against the stock SAM and ZoeDepth pipeline."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from benchmarks import phr2_stock
from benchmarks.common import DATA, best_time, show
from parti.formats.pictures import read_picture
from parti.images import quick

RATED = DATA / "rated"
TOOLBOX_SECONDS = 16  # recorded elsewhere: the Aesthetics Toolbox is not an installable package


def command_seconds(command, paths, cache):
    line = [sys.executable, "-c", "from parti.cli import main; main()", "images", command, *paths, "--json"]
    environment = os.environ | {"PARTI_CACHE": str(cache)}
    return best_time(lambda: subprocess.run(line, env=environment, check=True, capture_output=True), 1)


def main(scratch):
    photographs = [
        path
        for name in ("oasis-beauty", "chicago-streets")
        for path in sorted(RATED.glob(f"{name}/images/*"))
    ]
    (scratch / "large").mkdir()
    for path in photographs[:40]:
        large = read_picture(path).resize((3840, 2160), Image.Resampling.BILINEAR)
        large.save(scratch / "large" / path.name, quality=92)

    pictures = [read_picture(path, quick.WORKING_SIZE) for path in photographs[:40]]
    quick.measure(pictures[0])
    start = time.process_time()
    for picture in pictures:
        quick.measure(picture)
    each = (time.process_time() - start) / len(pictures)
    show(
        "Quick measures in Python",
        ["CPU-ms a picture", "Times the Toolbox's 16 s"],
        [[1000 * each, round(TOOLBOX_SECONDS / each)]],
    )

    phr2_stock.models()
    stock = best_time(lambda: phr2_stock.stock_measures(pictures[0]), 1)
    rows = [["stock SAM and ZoeDepth", "1, models loaded", stock, 1 / stock, 1]]
    folders = [RATED / "oasis-beauty" / "images", RATED / "chicago-streets" / "images"]
    for command, label, paths, count in (
        ("score", "1", photographs[-1:], 1),
        ("score", f"{len(photographs):,}", folders, len(photographs)),
        ("score", "the same again, cached", folders, len(photographs)),
        ("score", "40 JPEGs of 3840 × 2160", [scratch / "large"], 40),
        ("measure", "1", photographs[-1:], 1),
        ("measure", "294", folders[:1], 294),
    ):
        seconds = command_seconds(command, paths, scratch / "cache")
        rows.append([f"images {command}", label, seconds, count / seconds, f"{stock * count / seconds:,.0f}"])
    show("Commands, with start-up", ["", "Pictures", "Seconds", "Pictures a second", "Times stock"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
