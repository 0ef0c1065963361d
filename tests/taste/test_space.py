import numpy as np
import pytest

from parti.errors import PartiError
from parti.taste.arrays import principal_axes
from parti.taste.evidence import Evidence, Pick
from parti.taste.model import learn
from parti.taste.space import Block, Space


def measures(values):
    return Block("measures", tuple(f"m{index}" for index in range(values.shape[1])), values)


@pytest.mark.parametrize("shape", [(40, 7), (7, 40), (400, 300)])
def test_principal_axes_match_the_singular_value_decomposition(shape):
    values = np.random.default_rng(0).normal(size=shape) / np.arange(1, shape[1] + 1)
    axes, variances = principal_axes(values, 3)
    _, singular, expected = np.linalg.svd(values)
    assert variances == pytest.approx(singular[:3] ** 2 / len(values), rel=1e-4)
    assert np.abs(expected[:3] @ axes) == pytest.approx(np.eye(3), abs=1e-3)


def test_the_plan_is_the_principal_components_of_the_standardised_measures(simulation, correlation):
    a, b, *noise = simulation.values.T
    values = np.column_stack([1000 * a, 0.3 * noise[0] - a, a + 0.5 * noise[1], b / 1000, b + 0.5 * noise[2]])
    space = Space(200, [Block("parameters", ("p", "q"), simulation.values[:, 4:]), measures(values)])
    expected = np.linalg.svd((values - values.mean(axis=0)) / values.std(axis=0), full_matrices=False).U
    for axis in (0, 1):
        assert abs(correlation(space.plan()[:, axis], expected[:, axis])) > 0.995
    assert set(space.plan_axes()[0].split(", ")) == {"more m0", "less m1", "more m2"}
    assert correlation(space.plan()[:, 0], a) > 0.9


def test_designs_without_measures_are_placed_by_their_parameters(simulation, correlation):
    values = simulation.values[:, :2] @ simulation.rng.normal(size=(2, 5))
    parameters = Block("parameters", tuple("abcdef"), simulation.values)
    whole = Space(200, [parameters, measures(values)]).plan()
    partial = Space(
        200, [parameters, measures(np.where(np.arange(200)[:, None] < 160, values, np.nan))]
    ).plan()
    assert correlation(partial[160:, 0], whole[160:, 0]) > 0.95


@pytest.mark.parametrize("width", [0, 1])
def test_with_too_few_features_no_design_hides_another(width):
    space = Space(30, [measures(np.tile([[1.0], [2.0]], (15, 1))[:, :width])])
    assert len(np.unique(space.plan(), axis=0)) == 30


def test_units_constants_and_empty_columns_change_nothing(simulation):
    evidence = Evidence(simulation.picks(2 * simulation.a, 30))
    padded = np.column_stack([simulation.values * 1e9 + 1e12, np.full(200, 3.0), np.full(200, np.nan)])
    blocks = [measures(padded), Block("embedding", (), np.ones((200, 5), np.float16))]
    expected = np.array(learn(simulation.space, evidence).predict())
    assert np.array(learn(Space(200, blocks), evidence).predict()) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("spoil", [lambda a: np.exp(5 * a), lambda a: np.append(a[:-1], 1e30)])
def test_a_skewed_measure_still_teaches(simulation, correlation, spoil):
    space = Space(200, [measures(np.column_stack([spoil(simulation.a), simulation.values[:, 1:]]))])
    scores = learn(space, Evidence(simulation.picks(2 * simulation.a, 60))).scores()
    assert correlation(scores[:-1], simulation.a[:-1]) > 0.93


@pytest.mark.parametrize(("kind", "width"), [("embedding", 500), ("measures", 150)])
def test_wide_features_teach_and_their_absence_adds_doubt(simulation, correlation, kind, width):
    values = (simulation.values @ simulation.rng.normal(size=(6, width))).astype(np.float16)
    values[190:] = np.nan
    space = Space(200, [measures(values) if kind == "measures" else Block(kind, (), values)])
    score, uncertainty = learn(space, Evidence(simulation.picks(2 * simulation.a[:100], 80))).predict()
    assert correlation(score[100:190], simulation.a[100:190]) > 0.9
    assert uncertainty[190:].min() > 1.3 * np.median(uncertainty[100:190])


def test_neighbours_are_nearest_in_the_coordinates(simulation):
    distances = np.linalg.norm(
        simulation.space.embed_new(simulation.blocks) - simulation.space.coordinates[7], axis=1
    )
    assert simulation.space.neighbours(7, 5) == np.argsort(distances)[1:6].tolist()
    assert Space(5).neighbours(0, 3) == []


def test_features_of_the_wrong_shape_are_refused(simulation):
    with pytest.raises(PartiError, match="for 5 designs"):
        Space(5, simulation.blocks)


def test_a_column_in_which_one_design_of_thousands_differs():
    for odd in (0, 1, 2):
        space = Space(2500, [measures((np.arange(2500) == odd)[:, None].astype(float))])
        scores = learn(space, Evidence([Pick(0, (9, odd), (odd,))])).scores()
        assert scores.argmax() == odd


@pytest.mark.parametrize("kind", ["measures", "embedding"])
def test_a_few_picks_are_credited_to_the_heavier_columns(simulation, correlation, kind):
    values = np.vstack([[[1, 1], [-1, -1]], simulation.values[2:, :2]])
    block = Block(kind, ("a", "b"), values, np.array([1, 0.05]))
    scores = learn(Space(200, [block]), Evidence([Pick(0, (1, 0), (0,))])).scores()
    assert correlation(scores, simulation.a) > 0.8
    with pytest.raises(PartiError, match="need 2 weights"):
        Space(200, [Block(kind, ("a", "b"), values, np.array([1, 0]))])
