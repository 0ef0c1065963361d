"""The space frames paper's tables and plots, for a parameter search on the user's own scores."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from parti.compute.atomic import write_atomically
from parti.formats.tables import write_workbook
from parti.taste.paper import NETWORKS
from parti.taste.paper_network import ACTIVATIONS, EPOCHS, LEARNING_RATE, RUNS
from parti.taste.paper_search import Errors, SearchResult, Trial

Sheet = tuple[Sequence[str], Sequence[Sequence[object]]]

WORKBOOK = "parameter-search.xlsx"
_EQUATIONS = {
    "sigmoid": "f(x) = 1 / (1 + exp(−x))",
    "ReLU": "f(x) = max(0, x)",
    "tanh": "f(x) = 2 / (1 + exp(−2x)) − 1",
}
_ERRORS = ["Test MSE", "Validation MSE", "Training MSE"]
_SECONDS = "Training time (s)"
_BASELINE = "Predict the mean"


def write_search(results: Mapping[str, SearchResult], folder: Path) -> list[Path]:
    """Write one workbook, and three plots per criterion. Returns their paths, the workbook's first.

    With the paper's three criteria the tables have the paper's numbers, 1 to 14.
    """
    from parti.workflows.paper_plots import plots

    order = [*NETWORKS, *map(str.casefold, results)]
    results = dict(sorted(results.items(), key=lambda item: order.index(item[0].casefold())))
    files = {WORKBOOK: write_workbook(_sheets(results))}
    for number, (criterion, result) in enumerate(results.items(), 1):
        stem = re.sub(r"\W+", "-", criterion.casefold())[:40].strip("-")
        for subject, picture in plots(criterion, result).items():
            files[f"{number}-{stem}-{subject}.png"] = picture
    for name, content in files.items():
        write_atomically(folder / name, content)
    return [folder / name for name in files]


def _sheets(results: Mapping[str, SearchResult]) -> dict[str, Sheet]:
    tables = {f"{number} {name}": sheet for number, (name, sheet) in enumerate(_tables(results), 1)}
    return {"Summary": _summary(results), **tables, "Every run": _every_run(results)}


def _tables(results: Mapping[str, SearchResult]) -> Iterator[tuple[str, Sheet]]:
    for criterion, result in results.items():
        counts = [trial.setting.layers for trial in result.depths]
        yield f"Layers, {criterion}", _sweep("Hidden layers", counts, result.depths, result.depth_baseline)
    for criterion, result in results.items():
        counts = [trial.setting.neurons for trial in result.widths]
        yield f"Neurons, {criterion}", _sweep("Hidden neurons", counts, result.widths, result.baseline)
    yield "Activation functions", (["Function", "Equation"], list(_EQUATIONS.items()))
    for criterion, result in results.items():
        yield f"Test MSE, {criterion}", _grid([trial.errors.test for trial in result.activations])
        yield f"Seconds, {criterion}", _grid([trial.seconds for trial in result.activations])
    yield "Final networks", _final_networks(results)


def _rounded(*values: float) -> list[float]:
    return [float(f"{value:.3g}") for value in values]


def _sweep(heading: str, counts: Sequence[int], trials: Sequence[Trial], baseline: Errors) -> Sheet:
    rows: list[list[object]] = [
        [count, *_rounded(*trial.errors[::-1], trial.seconds, trial.standard_errors.test)]
        for count, trial in zip(counts, trials, strict=True)
    ]
    rows.append([_BASELINE, *_rounded(*baseline[::-1])])
    return [heading, *_ERRORS, _SECONDS, "Standard error of test MSE"], rows


def _grid(values: Sequence[float]) -> Sheet:
    size = len(ACTIVATIONS)
    rows = [[name, *_rounded(*values[size * row :][:size])] for row, name in enumerate(ACTIVATIONS)]
    return ["First layer", *(f"Second layer: {name}" for name in ACTIVATIONS)], rows


def _final_networks(results: Mapping[str, SearchResult]) -> Sheet:
    headings = ["Criterion", "Hidden layers", "Hidden neurons", "Optimiser", "First layer", "Later layers"]
    rows = []
    for criterion, result in results.items():
        best = result.best.setting
        later = best.second if best.layers > 1 else None
        rows.append(
            [criterion, best.layers, best.neurons, "Adam", best.first, later, "MSE", LEARNING_RATE, EPOCHS]
        )
    return [*headings, "Loss", "Learning rate", "Epochs"], rows


def _summary(results: Mapping[str, SearchResult]) -> Sheet:
    headings = ["Criterion", "Scored designs", "Best network", "Test MSE", "Test MSE of predicting the mean"]
    rows = []
    for criterion, result in results.items():
        error, baseline = result.best.errors.test, result.depth_baseline.test
        verdict = "yes" if error < baseline else "no: these scores were not learned"
        rows.append([criterion, result.scored, str(result.best.setting), *_rounded(error, baseline), verdict])
    return [*headings, "Better than the mean"], rows


def _every_run(results: Mapping[str, SearchResult]) -> Sheet:
    headings = ["Criterion", "Sweep", "Hidden layers", "Hidden neurons", "Activations", "Test share", "Run"]
    rows = []
    for criterion, result in results.items():
        sweeps = {"neurons": result.widths, "activations": result.activations, "layers": result.depths}
        for sweep, trials in sweeps.items():
            for trial in trials:
                setting = trial.setting
                names = ", ".join(setting.activations[:-1])
                start = [criterion, sweep, setting.layers, setting.neurons, names, trial.test_share]
                rows += [[*start, run + 1, *trial.runs[run, [2, 1, 0, 3]].tolist()] for run in range(RUNS)]
    return [*headings, *_ERRORS, _SECONDS], rows
