"""Take the slow measures of the rated pictures, so that the paper's network can be fitted to them.

Each picture is appended to `cache/phr2.jsonl` as it is finished: stop at any time and run again to go on.
"""

import json
import random
import time

from benchmarks.common import CACHE, DATA
from parti.formats.pictures import read_picture
from parti.images import phr2

RATED = DATA / "rated"
JOURNAL = CACHE / "phr2.jsonl"
SETS = ("savoias-interiors", "oasis-beauty", "savoias-scenes", "chicago-streets")


def measured(names):
    """Yield the journal's row for each picture, measuring those that it lacks."""
    CACHE.mkdir(exist_ok=True)
    lines = JOURNAL.read_text(encoding="utf-8").splitlines() if JOURNAL.exists() else []
    known = {row["image"]: row for row in map(json.loads, lines)}
    for name in names:
        if name not in known:
            start = time.process_time()
            known[name] = {"image": name, **phr2.measure(read_picture(RATED / name, phr2.WORKING_SIZE))}
            with JOURNAL.open("a", encoding="utf-8") as journal:
                journal.write(json.dumps(known[name]) + "\n")
            print(f"{name}: {time.process_time() - start:.1f} CPU-s", flush=True)
        yield known[name]


def main():
    for folder in SETS:
        names = sorted(path.relative_to(RATED).as_posix() for path in (RATED / folder / "images").iterdir())
        random.Random(0).shuffle(names)  # so that a stopped run holds a random sample
        print(f"{folder}: {len(list(measured(names)))} pictures measured")


if __name__ == "__main__":
    main()
