"""How long a garden takes, from its brief to each kind of file."""

import subprocess
import sys
import tempfile
import time
from functools import partial

from benchmarks.common import best_time, show
from parti.workflows.gardens import garden_files
from parti.workflows.gardens_brief import read

BRIEF = "A hexagonal pavilion beside a lotus pond in summer, with willows and a zigzag bridge"
PAPER = 60  # seconds for a picture on an RTX 3080: the least of its 60 to 90
FILES = {"picture": ".png", "preview": ".preview.png", "ink": ".ink.png", "model": ".glb"}


def running(suffix):
    return list(garden_files(read(BRIEF), 1, suffixes=[suffix]))


def command(kind):
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["gardens", "draw", BRIEF, "--seed", "1", "--only", kind, "-o", folder]
        start = time.perf_counter()
        program = [sys.executable, "-c", "from parti.cli import main; main()", *arguments]
        subprocess.run(program, check=True, capture_output=True)
        return time.perf_counter() - start


def main():
    running(".preview.png")
    rows = [[kind, best_time(partial(running, suffix), 1), command(kind)] for kind, suffix in FILES.items()]
    show("Seconds, with reading and composing", ["File", "In the studio or Python", "As a command"], rows)
    print(f"\nThe picture takes {rows[0][1] / PAPER:.0%} of the paper's shortest time.")


if __name__ == "__main__":
    main()
