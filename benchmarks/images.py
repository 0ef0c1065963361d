"""Pictures a second of `parti images measure` and `score`. `benchmarks.phr2` adds the stock pipeline."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from benchmarks.common import DATA, best_time, show
from parti.formats.pictures import read_picture
from parti.images import quick

FOLDERS = [DATA / "rated" / name / "images" for name in ("oasis-beauty", "chicago-streets")]
TOOLBOX_SECONDS = 16  # recorded elsewhere: the Aesthetics Toolbox is not an installable package
HEADINGS = ["", "Pictures", "Seconds", "Pictures a second"]


def photographs(folders=FOLDERS):
    return [path for folder in folders for path in sorted(folder.iterdir())]


def timed(command, label, paths, count, cache):
    """A row of `HEADINGS` for the whole command, with its start-up."""
    line = [sys.executable, "-c", "from parti.cli import main; main()", "images", command, *paths, "--json"]
    environment = os.environ | {"PARTI_CACHE": str(cache)}
    seconds = best_time(lambda: subprocess.run(line, env=environment, check=True, capture_output=True), 1)
    return [f"images {command}", label.format(count), seconds, count / seconds]


def score_against(stock_seconds):
    """Time `parti images score` beside a stock pipeline that has just taken this long for one picture."""
    with tempfile.TemporaryDirectory() as cache:
        ours = timed("score", "{:,}, with start-up", FOLDERS, len(photographs()), cache)
    rows = [["stock SAM and ZoeDepth", "1, models loaded", stock_seconds, 1 / stock_seconds], ours]
    show("Scoring", [*HEADINGS, "Times stock"], [[*row, f"{stock_seconds * row[3]:,.0f}"] for row in rows])


def in_python():
    pictures = [read_picture(path, quick.WORKING_SIZE) for path in photographs()[:40]]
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


def commands(scratch):
    some, single = photographs(FOLDERS[:1]), photographs()[-1:]
    (scratch / "large").mkdir()
    for path in some[:40]:
        large = read_picture(path).resize((3840, 2160), Image.Resampling.BILINEAR)
        large.save(scratch / "large" / path.name, quality=92)
    runs = (
        ("score", "{}", single, 1),
        ("score", "{}", FOLDERS[:1], len(some)),
        ("score", "the same again, cached", FOLDERS[:1], len(some)),
        ("score", "{} JPEGs of 3840 × 2160", [scratch / "large"], 40),
        ("measure", "{}", single, 1),
        ("measure", "{}", FOLDERS[:1], len(some)),
    )
    show("Commands, with start-up", HEADINGS, [timed(*run, scratch / "cache") for run in runs])


if __name__ == "__main__":
    in_python()
    with tempfile.TemporaryDirectory() as folder:
        commands(Path(folder))
