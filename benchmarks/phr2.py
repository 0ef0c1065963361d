"""The slow measures beside stock SAM and ZoeDepth: `speed` (the default, about three minutes) or `agreement`.

`agreement` reuses `cache/phr2.jsonl`; delete that file after a change to a definition or to the models' code.
"""

import argparse
import time

import numpy as np
import torch
from scipy.stats import spearmanr

from benchmarks.common import best_time, show
from benchmarks.images import score_against
from benchmarks.phr2_rated import RATED, measured
from benchmarks.phr2_stock import models, recorded, stock_measures
from parti.compute.device import best_device, fast_precision
from parti.formats.pictures import read_picture
from parti.images import depth, phr2, quick, sam

NAMES = [measure.name for measure in phr2.MEASURES]
TIMED = "savoias-interiors/images/interior006.jpg"


def agreement():
    rows = [row for row in recorded() if row["sam_parts"]]
    stock = np.array([[float(row[name]) for name in NAMES] for row in rows])
    ours = np.array([[row[name] for name in NAMES] for row in measured(row["image"] for row in rows)])
    unseen = np.array([row["use"] == "report" for row in rows])
    show(
        "Agreement with the stock pipeline",
        [
            "Measure",
            f"Spearman, {unseen.sum()} held out",
            f"Spearman, all {len(rows)}",
            "Mean error",
            "Stock mean",
        ],
        [
            [name, spearmanr(a[unseen], b[unseen])[0], spearmanr(a, b)[0], np.abs(a - b).mean(), a.mean()]
            for name, a, b in zip(NAMES, stock.T, ours.T, strict=True)
        ],
    )


def speed():
    picture = read_picture(RATED / TIMED)
    results = {}

    def ours():
        results["ours"] = quick.measure(picture) | phr2.measure(picture)

    first = best_time(ours, 1)
    times = {f"Parti, {str(fast_precision()).removeprefix('torch.')}": best_time(ours, 1)}
    usual = results["ours"]
    if fast_precision() != torch.float32:
        for module in (sam, depth):
            module.fast_precision = lambda: torch.float32
        for load in (sam._models, depth._model):
            load.cache_clear()
            load()
        times["Parti, float32"] = best_time(ours, 1)
    models()
    start = time.perf_counter()
    results["stock"] = stock_measures(picture)
    stock = time.perf_counter() - start
    show(
        f"One {picture.width} × {picture.height} picture, {best_device()}, {torch.get_num_threads()} threads",
        ["Pipeline", "Seconds", "Times faster"],
        [
            ["Stock SAM and ZoeDepth, float32", stock, 1],
            *([name, seconds, stock / seconds] for name, seconds in times.items()),
            ["Parti's first picture, with loading", first, stock / first],
        ],
    )
    table = next(row for row in recorded() if row["image"] == TIMED)
    show(
        "That picture's measures",
        ["Measure", "Stock", "Stock, as recorded", "Parti"],
        [[name, results["stock"][name], float(table[name]), usual[name]] for name in NAMES],
    )
    score_against(stock)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["speed", "agreement"], default="speed")
    {"speed": speed, "agreement": agreement}[parser.parse_args().part]()
