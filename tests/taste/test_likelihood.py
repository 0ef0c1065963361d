from itertools import permutations

import choix
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from parti.taste.evidence import Pick, Rating
from parti.taste.likelihood import Likelihood, choice_slots, rating_slots
from parti.taste.picks import Picks
from parti.taste.posterior import Problem
from parti.taste.space import Space
from parti.taste.variances import Variances


def likelihood_of(picks, ratings=(), count=200):
    return Likelihood(
        choice_slots(Picks(picks, count), np.ones(len(picks))), rating_slots(ratings, count, {})
    )


def cold(likelihood):
    return np.ones(len(likelihood.choices.sizes))


def test_a_pick_has_the_plackett_luce_probability(simulation):
    picks = simulation.picks(simulation.a, 10) + simulation.picks(simulation.a, 5, size=12)
    likelihood = likelihood_of(picks)
    data = [(pick.picked[0], sorted(set(pick.shown) - set(pick.picked))) for pick in picks]
    loss, _, _ = likelihood(simulation.b[likelihood.designs], cold(likelihood))
    assert -loss == pytest.approx(choix.log_likelihood_top1(data, simulation.b))


@given(st.integers(0, 1000), st.integers(2, 12), st.integers(0, 12))
def test_gradient_and_hessian_match_finite_differences(seed, size, take):
    rng = np.random.default_rng(seed)
    picks = [Pick(0, tuple(range(size)), tuple(range(min(take, size)))), Pick(1, (3, 1), (1,))]
    likelihood = likelihood_of(picks, [Rating(i % 2, i, rng.normal()) for i in range(7)])
    utilities, direction = rng.standard_normal((2, len(likelihood.designs)))
    heat = rng.uniform(1, 2, len(likelihood.choices.sizes))
    _, gradient, curvature = likelihood(utilities, heat)
    assert gradient == pytest.approx(approx_fprime(utilities, lambda u: likelihood(u, heat)[0]), abs=1e-4)
    change = (likelihood(utilities + 1e-6 * direction, heat)[1] - gradient) / 1e-6
    assert likelihood.centre(direction, curvature) == pytest.approx(change, abs=1e-4)


def test_the_mode_is_that_of_bradley_terry_in_choix(simulation):
    picks = simulation.picks(simulation.a[:15], 300, size=2)
    space = Space(15)
    problem = Problem(space, likelihood_of(picks))
    variances = Variances(space)
    prior = variances.of(problem)
    mode = problem.climb(
        np.zeros(problem.size), prior, cold(problem.likelihood), problem.prior_doubt(prior), 1e-12
    )
    pairs = [(pick.picked[0], sum(pick.shown) - pick.picked[0]) for pick in picks]
    expected = choix.opt_pairwise(15, pairs, alpha=1 / (2 * variances.quirk), tol=1e-9)
    assert problem.split(mode).quirks == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("repeats", "within"), [(False, 0.005), (True, 0.1)])
def test_the_shared_weights_have_the_covariance_of_a_dense_inverse(simulation, repeats, within):
    utility = 2 * simulation.a
    once = [simulation.answer(utility, shown) for shown in np.arange(198).reshape(-1, 6)]
    problem = Problem(simulation.space, likelihood_of(simulation.picks(utility, 300) if repeats else once))
    prior, heat = Variances(simulation.space).of(problem), cold(problem.likelihood)
    mode = problem.climb(np.zeros(problem.size), prior, heat, problem.prior_doubt(prior), 1e-9)
    curvature = problem.likelihood(problem.forward(mode), heat)[2]
    hessian = [
        problem.backward(problem.likelihood.centre(problem.forward(e), curvature))
        for e in np.eye(problem.size)
    ]
    exact = np.sqrt(np.diag(np.linalg.inv(hessian + np.diag(1 / prior))))
    ours = np.linalg.norm(problem.doubt(mode, prior, heat).root, axis=1)
    assert ours == pytest.approx(problem.split(exact).shared, rel=within)


def test_backward_is_the_transpose_of_forward(simulation):
    picks = [pick for juror in range(3) for pick in simulation.picks(simulation.a, 9, juror, take=2)]
    problem = Problem(simulation.space, likelihood_of(picks))
    vector, slots = (
        simulation.rng.normal(size=problem.size),
        simulation.rng.normal(size=len(problem.design_of)),
    )
    assert problem.forward(vector) @ slots == pytest.approx(vector @ problem.backward(slots), rel=1e-4)


@pytest.mark.parametrize("take", [1, 2, 3, 4])
def test_several_picked_have_the_exact_gradient_at_even_odds(take):
    def exact(utilities):
        odds = np.exp(utilities)
        orders = [odds[list(order)] for order in permutations(range(take))]
        return -np.log(sum(np.prod(top / (odds.sum() - top.cumsum() + top)) for top in orders))

    likelihood = likelihood_of([Pick(0, tuple(range(5)), tuple(range(take)))])
    gradient = likelihood(np.zeros(len(likelihood.designs)), cold(likelihood))[1]
    expected = approx_fprime(np.zeros(5), exact)
    assert np.bincount(likelihood.designs, gradient) == pytest.approx(expected, abs=1e-5)
