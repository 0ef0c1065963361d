import pytest
import torch

from parti.compute.training import Schedule, train
from parti.errors import PartiError


def run(checkpoint, *, stop_at=None, validation=None, steps=40):
    model = torch.nn.Linear(3, 1)
    torch.nn.init.zeros_(model.weight), torch.nn.init.zeros_(model.bias)
    seen = []

    def loss(step, rng):
        if step == stop_at:
            raise KeyboardInterrupt
        seen.append(step)
        x = torch.from_numpy(rng.normal(size=(8, 3))).float()
        return (model(x) - x[:, :1]).square().mean()

    outcome = train(
        model,
        torch.optim.Adam(model.parameters(), 0.05),
        loss,
        Schedule(steps, validate_every=2, patience=30, checkpoint_seconds=0),
        seed=3,
        label="Training",
        validation_loss=validation and (lambda: validation(model.weight[0, 0].item())),
        checkpoint=checkpoint,
    )
    return model.weight.detach(), outcome, seen


@pytest.mark.parametrize("validation", [None, lambda weight: abs(weight - 0.4)])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, validation):
    checkpoint = tmp_path / "runs" / "one.safetensors"
    with pytest.raises(KeyboardInterrupt):
        run(checkpoint, stop_at=25, validation=validation)
    resumed, _, seen = run(checkpoint, validation=validation)
    assert seen[0] == 25
    assert torch.equal(resumed, run(None, validation=validation)[0])
    assert not any(checkpoint.parent.iterdir())


def test_training_stops_early_and_keeps_the_best_weights():
    weights, outcome, _ = run(None, validation=lambda weight: abs(weight - 0.4), steps=1000)
    assert outcome.step == outcome.best_step + 30
    assert weights[0, 0].item() == pytest.approx(0.4, abs=0.06)


def test_a_damaged_checkpoint_starts_again(tmp_path, caplog):
    (tmp_path / "run").write_bytes(b"rubbish")
    assert run(tmp_path / "run", steps=3)[2] == [0, 1, 2]
    assert "starts again" in caplog.text


def test_a_loss_that_is_not_finite_is_an_error():
    model = torch.nn.Linear(1, 1)
    optimiser = torch.optim.SGD(model.parameters())
    with pytest.raises(PartiError, match="step 1"):
        train(model, optimiser, lambda *_: model.bias.sum() / 0, Schedule(5), seed=0, label="Training")
