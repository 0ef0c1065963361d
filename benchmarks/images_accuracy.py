"""How well the shipped recipe, hand-made measures and the paper's networks predict unseen ratings."""

import json
import sys
from unittest.mock import patch

import numpy as np
import torch
from scipy.stats import spearmanr

from benchmarks.common import CACHE, show
from benchmarks.images_data import load
from benchmarks.images_fit import SETS_OF, fit, fit_one
from parti.formats.pictures import read_picture
from parti.images import backbone, embedding, networks, quick, ridge, score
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
    file = CACHE / f"unseen-{embedding.VERSION}-{criterion}-{seed}.npz"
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


def papers_networks():
    """On the pictures that have SAM and depth measures, in the same folds."""
    lines = (CACHE / "phr2.jsonl").read_text(encoding="utf-8").splitlines()
    slow = {record["image"]: record for record in map(json.loads, lines)}
    table = []
    for criterion, names in SETS_OF.items():
        for rated in map(load, names):
            keys = [f"{rated.name}/{row['image']}" for row in rated.rows]
            rows = np.flatnonzero([key in slow for key in keys])
            if len(rows) < 25:
                continue
            measures = np.array([rated.measures[row] | slow[keys[row]] for row in rows])
            folds, real = fold_numbers(rated, SEEDS[0])[rows], rated.ratings[rows]
            predicted = {method: np.zeros(len(rows)) for method in (*networks.NETWORKS, "parti")}
            for seen in (folds != fold for fold in range(FOLDS)):
                for method in networks.NETWORKS:
                    network = networks.fit(method, criterion, measures[seen], real[seen], seed=0)
                    predicted[method][~seen] = network.predict(None, measures[~seen])
                taught = rated.embeddings[rows[seen]], real[seen]
                ours = ridge.fit(criterion, *taught, ridge.tune(*taught))
                predicted["parti"][~seen] = predict(ours, rated, rows[~seen])
            everything = unseen_predictions(criterion, SEEDS[0])[rated.name][rows]
            table.append(
                [rated.name, len(rows), *(agreement(p, real) for p in [*predicted.values(), everything])]
            )
    headings = ["Set", "Pictures", "PHR1.0", "PHR1.1", "PHR2", "Parti", "Parti, fitted on the whole set"]
    show("The paper's networks, five-fold Spearman", headings, table)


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


if __name__ == "__main__":
    for part in (five_fold, carry, papers_networks, precision):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
