"""How well the shipped recipe, hand-made measures and the paper's networks predict unseen ratings."""

import inspect
import io
import json
import sys
import tempfile
import zlib
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from PIL import Image, ImageOps
from scipy.stats import spearmanr

from benchmarks import images_fit
from benchmarks.common import CACHE, DATA, show
from benchmarks.images_data import load
from benchmarks.images_fit import SETS_OF, fit, fit_one
from parti.formats.pictures import encode, on_white, read_picture
from parti.images import backbone, embedding, networks, phr2, quick, ridge, score
from parti.images.predictor import Inputs

FOLDS = 5
SEEDS = range(10, 15)


def agreement(first, second):
    return spearmanr(first, second).statistic


def predict(predictor, rated, rows=slice(None)):
    return predictor.predict(rated.embeddings[rows])


def fold_numbers(rated, seed):
    """Each picture's fold. With no seed, pictures of one theme or one stretch of the route stay together."""
    count = len(rated.rows)
    if seed is not None:
        return np.random.default_rng(seed).permutation(count) % FOLDS
    if "theme" in rated.rows[0]:
        return np.unique([row["theme"] for row in rated.rows], return_inverse=True)[1] % FOLDS
    return np.arange(count) * FOLDS // count


def unseen_predictions(criterion, seed):
    """The whole recipe, with every choice made inside the training folds."""
    recipe = zlib.crc32("".join(map(inspect.getsource, (images_fit, ridge))).encode())
    file = CACHE / f"unseen-{embedding.VERSION}-{recipe:x}-{criterion}-{seed}.npz"
    if not file.exists():
        folds = {name: fold_numbers(load(name), seed) for name in SETS_OF[criterion]}
        predicted = {name: np.zeros(len(numbers)) for name, numbers in folds.items()}
        for fold in range(FOLDS):
            predictor = fit(criterion, {name: numbers != fold for name, numbers in folds.items()})
            for name, numbers in folds.items():
                predicted[name][numbers == fold] = predict(predictor, load(name), numbers == fold)
        np.savez(file, **predicted)
    return np.load(file)


def from_quick_measures(rated, seed):
    values = Inputs([measure.name for measure in quick.MEASURES]).matrix(rated.measures)
    folds, predicted = fold_numbers(rated, seed), np.zeros(len(values))
    for fold in range(FOLDS):
        seen = folds != fold
        scaled = (values - values[seen].mean(axis=0)) / values[seen].std(axis=0)
        products = scaled[seen].T @ scaled[seen] + 10 * np.eye(values.shape[1])
        weights = np.linalg.solve(products, scaled[seen].T @ rated.ratings[seen])
        predicted[~seen] = scaled[~seen] @ weights + rated.ratings[seen].mean()
    return predicted


def five_fold():
    rows = []
    for criterion, names in SETS_OF.items():
        for rated in map(load, names):
            ours = [
                agreement(unseen_predictions(criterion, seed)[rated.name], rated.ratings) for seed in SEEDS
            ]
            grouped = agreement(unseen_predictions(criterion, None)[rated.name], rated.ratings)
            by_hand = np.mean([agreement(from_quick_measures(rated, seed), rated.ratings) for seed in SEEDS])
            rows.append([rated.name, len(rated.rows), np.mean(ours), min(ours), max(ours), grouped, by_hand])
    headings = ["Set", "Pictures", "Parti", "Lowest", "Highest", "Grouped folds", "Quick measures"]
    show("Five-fold Spearman", headings, rows)


def carry():
    rows = []
    for criterion, names in SETS_OF.items():
        extra = ("calista-choices", "mean") if criterion == "liking" else ("chicago-streets", "complexity")
        for name in names:
            predictor = fit_one(criterion, name)
            other = load(next(other for other in names if other != name))
            rows.append([criterion, name, other.name, agreement(predict(predictor, other), other.ratings)])
        third = load(extra[0])
        shipped = predict(score.shipped(criterion), third)
        rows.append([criterion, "both (shipped)", third.name, agreement(shipped, third.column(extra[1]))])
    show("From one set to another", ["Criterion", "Fitted on", "Tested on", "Spearman"], rows)


def by_network(method, rated, rows, measures):
    folds, real = fold_numbers(rated, SEEDS[0])[rows], rated.ratings[rows]
    measures, predicted = np.array(measures), np.zeros(len(real))
    for seen in (folds != fold for fold in np.unique(folds)):
        network = networks.fit(method, "rating", measures[seen], real[seen], seed=0)
        predicted[~seen] = network.predict(None, measures[~seen])
    return agreement(predicted, real)


def papers_networks():
    """In the same folds as Parti: on all pictures without the slow measures, and on those that have them."""
    slow, file = {}, CACHE / "phr2.jsonl"
    if file.exists():
        slow = {record["image"]: record for record in map(json.loads, file.read_text().splitlines())}
    whole, measured = [], []
    for criterion, names in SETS_OF.items():
        for rated in map(load, names):
            ours = unseen_predictions(criterion, SEEDS[0])[rated.name]
            absent = dict.fromkeys((measure.name for measure in phr2.MEASURES), 0.0)
            partial = [  # SAVOIAS comes with published counts of SAM's parts
                known | absent | {"sam_parts": float(row.get("sam_masks_32", 0))}
                for known, row in zip(rated.measures, rated.rows, strict=True)
            ]
            theirs = [by_network(method, rated, slice(None), partial) for method in ("phr1.0", "phr2")]
            whole.append([rated.name, *theirs, agreement(ours, rated.ratings)])
            keys = [f"{rated.name}/{row['image']}" for row in rated.rows]
            rows = np.flatnonzero([key in slow for key in keys])
            if len(rows) >= 20:
                full = [rated.measures[row] | slow[keys[row]] for row in rows]
                theirs = [by_network(method, rated, rows, full) for method in networks.NETWORKS]
                measured.append([rated.name, len(rows), *theirs, agreement(ours[rows], rated.ratings[rows])])
    show("All pictures", ["Set", "PHR1.0", "PHR2 without the slow measures", "Parti"], whole)
    show("Pictures with all 14 measures", ["Set", "Pictures", "PHR1.0", "PHR1.1", "PHR2", "Parti"], measured)


def precision():
    """On web pages, which no predictor was fitted on and which lie close together."""
    pictures = [read_picture(path, embedding.WORKING_SIZE) for path in load("calista-choices").paths[:60]]
    scores = []
    for kind in (torch.float32, torch.bfloat16):
        model = backbone.Backbone(kind)
        with patch.object(backbone, "backbone", return_value=model):
            scores.append(score.score(embedding.embed(pictures)))
    rows = [
        [name, f"{agreement(full, scores[1][name]):.4f}", np.abs(full - scores[1][name]).max()]
        for name, full in scores[0].items()
    ]
    show("bfloat16 against float32", ["Score", "Spearman", "Largest change"], rows)


def renders():
    """Nobody rated these. The scores should stay in range, and keep their order when saved again."""
    rows = []
    for folder in sorted(path for path in (DATA / "design-explorer").iterdir() if path.is_dir()):
        paths = sorted(folder.glob("*.png"))[::3][:40]
        pictures = [on_white(read_picture(path, embedding.WORKING_SIZE)) for path in paths]
        smaller = [ImageOps.scale(picture, 0.72) for picture in pictures]
        copies = [Image.open(io.BytesIO(encode(picture, "jpeg", 80))) for picture in smaller]
        first, again = (score.score(embedding.embed(each)) for each in (pictures, copies))
        rows += [
            [folder.name, name, values.min(), values.max(), agreement(values, again[name])]
            for name, values in first.items()
        ]
    show("Renders", ["Study", "Score", "Lowest", "Highest", "Spearman with smaller JPEGs"], rows)


def stability():
    """How far each quick measure moves when a view is saved again: the median picture, and the worst."""
    rng = np.random.default_rng(0)
    photographs = [path for name in ("oasis-beauty", "savoias-scenes") for path in load(name).paths]
    renders = sorted(DATA.glob("design-explorer/*/*.png"))
    copies = {"× 2.3": (2.3, "png"), "× 0.72": (0.72, "png"), "JPEG 80": (1, "jpg")}
    changes = []
    with tempfile.TemporaryDirectory() as folder:
        for path in [*rng.choice(photographs, 14, replace=False), *rng.choice(renders, 8, replace=False)]:
            picture, values = on_white(read_picture(path)), []
            for scale, suffix in [(1, "png"), *copies.values()]:
                copy, size = Path(folder, f"copy.{suffix}"), [round(side * scale) for side in picture.size]
                picture.resize(size, Image.Resampling.LANCZOS).save(copy, quality=80, compress_level=0)
                values.append(list(quick.measure(read_picture(copy, quick.WORKING_SIZE)).values()))
            changes.append(np.abs(np.subtract(values[1:], values[0])) / (np.abs(values[0]) + 1e-3))
    middle, worst = np.median(changes, axis=0).T, np.max(changes, axis=0).T
    rows = [
        [measure.name, *(f"{usual:.1%} / {most:.0%}" for usual, most in zip(*pair, strict=True))]
        for measure, *pair in zip(quick.MEASURES, middle, worst, strict=True)
    ]
    show("Another size or format", ["Measure", *copies], rows)


if __name__ == "__main__":
    for part in (five_fold, carry, papers_networks, precision, renders, stability):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
