import numpy as np
import pytest
import torch

from parti.taste.paper_network import Examples, Network, Setting, glorot, shuffles

FUNCTIONS = {"sigmoid": torch.sigmoid, "ReLU": torch.relu, "tanh": torch.tanh}


def train_in_torch(inputs, targets, setting, start, orders):
    """The same training in float64, on every input column, with autograd and PyTorch's own Adam."""
    inputs, targets = torch.tensor(inputs), torch.tensor(targets)
    weights = [torch.tensor(matrix, dtype=torch.float64, requires_grad=True) for matrix in start]
    biases = [torch.zeros(matrix.shape[1], dtype=torch.float64, requires_grad=True) for matrix in start]

    def forward(values):
        for weight, bias, name in zip(weights, biases, setting.activations, strict=True):
            values = FUNCTIONS[name](values @ weight + bias)
        return values[:, 0]

    adam = torch.optim.Adam(weights + biases, lr=0.001, eps=1e-7)
    for order in torch.tensor(orders):
        for batch in order.split(32):
            adam.zero_grad()
            torch.nn.functional.mse_loss(forward(inputs[batch]), targets[batch]).backward()
            adam.step()
    with torch.no_grad():
        return [each.numpy() for each in weights], [each.numpy() for each in biases], forward(inputs).numpy()


@pytest.mark.parametrize(
    ("setting", "rows", "epochs"),
    [
        (Setting(2, 15, "sigmoid", "sigmoid"), 104, 50),
        (Setting(2, 15, "ReLU", "sigmoid"), 104, 50),
        (Setting(2, 331, "ReLU", "tanh"), 104, 2),
        (Setting(1, 5, "tanh", "tanh"), 91, 10),
        (Setting(3, 50, "tanh", "ReLU"), 65, 5),
        (Setting(3, 32, "sigmoid", "tanh"), 7, 10),
        (Setting(2, 16, "ReLU", "ReLU"), 49, 10),
    ],
    ids=str,
)
def test_weights_match_pytorch_from_the_same_start(setting, rows, epochs):
    random = np.random.default_rng(1)
    distinct = random.random((130, 70))
    distinct = (distinct - distinct.min(axis=0)) / np.ptp(distinct, axis=0)
    inputs = np.hstack([np.zeros((130, 3)), distinct, distinct[:, [0, 0, 5]]])
    examples = Examples.scale(inputs, inputs[:, 3] + inputs[:, 4] ** 2)
    assert examples.table.shape == (130, 70)
    start, orders = glorot(setting, 76, random), shuffles(np.arange(rows), random, epochs)

    network = Network(examples, setting, start)
    predictions = network.train(orders)
    weights, biases, expected = train_in_torch(inputs, examples.targets.astype(float), setting, start, orders)

    assert np.abs(weights[0] - start[0]).max() > 0.005
    weights[0] = np.array([weights[0][examples.column_of == column].sum(axis=0) for column in range(70)])
    for index in range(setting.layers + 1):
        np.testing.assert_allclose(network.layer(index)[0], weights[index], atol=2e-5)
        np.testing.assert_allclose(network.layer(index)[1], biases[index], atol=2e-5)
    np.testing.assert_allclose(predictions, expected, atol=1e-5)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_activations_are_exact_to_single_precision_far_into_saturation(name):
    inputs = np.linspace(0, 1, 2001)[:, None]
    examples = Examples.scale(inputs, inputs[:, 0])
    start = [np.float32([[100, -100, 3]]), np.float32([[0.01], [1], [-2]])]
    predictions = Network(examples, Setting(1, 3, name, name), start).train(np.empty((0, 1), np.int64))
    expected = torch.sigmoid(
        FUNCTIONS[name](torch.tensor(inputs @ start[0])) @ torch.tensor(start[1]).double()
    )
    np.testing.assert_allclose(predictions, expected[:, 0], rtol=3e-6)


def test_glorot_fills_its_range_evenly():
    matrices = glorot(Setting(2, 200, "ReLU", "tanh"), 400, np.random.default_rng(0))
    assert [matrix.shape for matrix in matrices] == [(400, 200), (200, 200), (200, 1)]
    assert np.abs(matrices[0]).max() == pytest.approx(0.1, rel=1e-3)
    assert matrices[0].var() == pytest.approx(2 / 600, rel=0.02)


def test_scaling_uses_only_the_scored_designs():
    inputs = [[2, 7, np.nan, np.nan], [4, 7 + 1e-14, 1, np.nan], [3, 7, 3, np.nan], [90, 8, np.inf, 5]]
    examples = Examples.scale(inputs, [10, 30, 20, np.nan])
    assert examples.column_of.tolist() == [0, -1, 1, -1, 2]
    assert examples.table.tolist() == [[0, 0.5, 1], [1, 0, 0], [0.5, 1, 0], [1, 0.5, 1]]
    assert examples.targets[:3].tolist() == [0, 1, 0.5]
