import math

import numpy as np
import pytest
import torch

from parti.compute.curves import draw_curves
from parti.compute.progress import listening
from parti.compute.training import Average, DivergedError, Schedule, train


def fit(loss, schedule, **options):
    model = torch.nn.Linear(1, 1)
    torch.nn.init.zeros_(model.bias)
    optimiser = torch.optim.SGD(model.parameters(), 1)
    return train(model, optimiser, lambda *_: loss(model), schedule, seed=0, label="Training", **options)


def test_weights_ruined_by_a_finite_loss_are_not_saved(tmp_path):
    with pytest.raises(DivergedError, match="weight"):
        fit(
            lambda model: (model.bias + 0 * model.weight).sqrt().sum(),
            Schedule(5, checkpoint_seconds=0),
            checkpoint=tmp_path / "run",
        )
    assert not (tmp_path / "run").exists()


def test_a_time_limit_ends_the_run_with_its_progress_complete():
    reports, clock = [], iter(range(100)).__next__
    with listening(lambda _, done, total: reports.append(done / total)):
        outcome = fit(lambda model: (model.bias + model.weight).sum(), Schedule(999, seconds=7, clock=clock))
    assert (outcome.step, len(outcome.history["loss"])) == (7, 7)
    assert reports == sorted(reports)
    assert reports[-1] == 1


@pytest.mark.parametrize("every", [1, 4])
def test_the_average_forgets_at_its_decay_however_often_it_is_updated(every):
    source, copy = torch.nn.Linear(1, 1), torch.nn.Linear(1, 1)
    torch.nn.init.zeros_(source.bias), torch.nn.init.ones_(copy.bias)
    for step in range(1001, 1009):
        Average(source, copy, 0.9, every).update(step)
    assert copy.bias.item() == pytest.approx(0.9**8)


def test_curves_with_gaps_are_drawn_and_a_title_stays_text():
    bare = draw_curves({"none": [math.nan]}, r"$\bad$")
    drawn = draw_curves({"loss": np.linspace(1, 0, 999), "validation": [math.nan, 0.5] * 400})
    colourful = [np.ptp(np.asarray(picture), axis=2).max() > 50 for picture in (bare, drawn)]
    assert colourful == [False, True]
