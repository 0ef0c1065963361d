"""The paper's parameter search on its 130 forms with simulated jurors, beside plain PyTorch."""

import sys
import time

import numpy as np
import torch
from scipy.stats import zscore
from torch import nn

from benchmarks.common import show
from parti.frames.paper import node_inputs, paper_forms
from parti.taste.paper import NETWORKS, predict, win_scores
from parti.taste.paper_network import EPOCHS, Examples
from parti.taste.paper_search import draw_training, search

JURORS = 141
LAYERS = {"sigmoid": nn.Sigmoid, "ReLU": nn.ReLU, "tanh": nn.Tanh}


def simulated_tastes(nodes):
    """A made-up standardised taste per criterion, from nodes (forms, 221, 3), NaN where removed."""
    moves = nodes - np.nanmedian(nodes, axis=0)
    relief = zscore(np.nanstd(moves[..., 2], axis=1))
    bends = np.diff(moves[:, :121, 2].reshape(-1, 11, 11), 2, axis=1)
    roughness = zscore(np.sqrt(np.nanmean(bends**2, axis=(1, 2))))
    holes = zscore(np.isnan(nodes[..., 0]).sum(axis=1))
    return {
        "simplicity": zscore(-relief - roughness - holes),
        "complexity": zscore(2 * relief + roughness + holes),
        "practicality": zscore(-np.abs(relief) - 2 * holes),
    }


def simulated_scores(taste, random):
    """Every juror sees every form three times, and picks the largest of 2 × taste plus Gumbel noise."""
    picks = []
    for juror in range(JURORS):
        while True:
            ballots = np.concatenate([random.permutation(len(taste)) for _ in range(3)]).reshape(-1, 6)
            if np.diff(np.sort(ballots)).all():
                break
        winners = (2 * taste[ballots] + random.gumbel(size=ballots.shape)).argmax(axis=1)
        picks += [(juror, shown, [shown[at]]) for shown, at in zip(ballots.tolist(), winners, strict=True)]
    return win_scores(len(taste), picks)


def in_pytorch(examples, setting, test_share):
    """A setting's first run on the same split, from the same weights. Returns its seconds and test error."""
    (_, _, test), start, orders = draw_training(examples, setting, test_share, seed=0, run=0)
    inputs = torch.tensor(np.where(examples.column_of >= 0, examples.table[:, examples.column_of], 0))
    targets = torch.tensor(examples.targets)[:, None]

    began = time.perf_counter()
    network = nn.Sequential()
    for weights, activation in zip(start, setting.activations, strict=True):
        layer = nn.Linear(*weights.shape)
        layer.load_state_dict({"weight": torch.from_numpy(weights.T), "bias": torch.zeros(weights.shape[1])})
        network.extend([layer, LAYERS[activation]()])
    adam = torch.optim.Adam(network.parameters(), lr=0.001, eps=1e-7)
    for epoch in range(EPOCHS):
        for batch in torch.from_numpy(orders[epoch]).split(32):
            adam.zero_grad()
            nn.functional.mse_loss(network(inputs[batch]), targets[batch]).backward()
            adam.step()
    with torch.no_grad():
        error = nn.functional.mse_loss(network(inputs[test]), targets[test]).item()
    return time.perf_counter() - began, error


def main(criteria):
    nodes = np.array([node_inputs(form, 0, "") for form in paper_forms(0)]).reshape(130, -1, 3)
    inputs, tastes = nodes.reshape(130, -1), simulated_tastes(nodes)
    predict(inputs, tastes["complexity"], "complexity")  # both sides warm up
    in_pytorch(Examples.scale(inputs, tastes["complexity"]), NETWORKS["complexity"], 0.1)

    speed, accuracy = [], []
    for criterion in criteria:
        scores = simulated_scores(tastes[criterion], np.random.default_rng(0))
        began = time.perf_counter()
        result = search(inputs, scores, criterion)
        ours = time.perf_counter() - began

        # One run of each of the 22 settings is exactly a tenth of the search, so no sample could be fairer.
        trials, examples = result.widths + result.activations + result.depths, Examples.scale(inputs, scores)
        seconds, errors = np.array(
            [in_pytorch(examples, trial.setting, trial.test_share) for trial in trials]
        ).T
        twenty = 20 * seconds.mean()
        speed.append([criterion, ours, twenty, twenty / ours, 11 * twenty / ours])
        gap = np.median(np.abs(errors / [trial.runs[0, 2] for trial in trials] - 1))
        best = result.best
        accuracy.append([criterion, str(best.setting), best.errors.test, result.depth_baseline.test, gap])

    headings = ["Criterion", "Parti, all 220 (s)", "PyTorch, 20 (s)", "Ratio", "Ratio per training"]
    show(f"The parameter search ({torch.get_num_threads()} threads)", headings, speed)
    headings = [
        "Criterion",
        "Best network",
        "Test MSE",
        "Predicting the mean",
        "Median relative gap to PyTorch",
    ]
    show("Errors on simulated jurors", headings, accuracy)


if __name__ == "__main__":
    main(sys.argv[1:] or NETWORKS)
