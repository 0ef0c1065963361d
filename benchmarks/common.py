"""What the benchmarks share. Run each from the repository's root as `python -m benchmarks.NAME`."""

import time
from pathlib import Path

from tabulate import tabulate

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
CACHE = Path(__file__).resolve().parent / "cache"


def best_time(work, repeats=3):
    """The shortest wall time of `work()`, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def show(title, headings, rows):
    """Print a Markdown table."""
    print(f"\n{title}\n\n{tabulate(rows, headings, tablefmt='github', floatfmt='.3g')}", flush=True)
