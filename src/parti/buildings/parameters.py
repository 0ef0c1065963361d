"""The parameters of a generated building, and how they are drawn and varied."""

from collections.abc import Mapping

import numpy as np

from parti.study.generator import Parameter, Parameters, Value
from parti.study.parameters import checked_values

ONE_TILE = 11.2  # metres; a wider or deeper building is an assembly
MOST_STOREYS, WIDEST = 40, 200.0
PLANS = {"block": 5.0, "ell": 3.0, "tee": 1.0, "you": 1.2, "court": 1.2, "cross": 0.5}  # with their odds
ROOFS = {
    "flat": 7.0,
    "gable": 4,
    "hip": 2,
    "shed": 1.5,
    "vault": 1.2,
    "vaults": 1,
    "sawtooth": 1,
    "dome": 0.6,
}

PARAMETERS = (
    Parameter("width", "From west to east", 11.0, 6, WIDEST, 0.2, "m", group="Size"),
    Parameter("depth", "From south to north", 10.0, 6, WIDEST, 0.2, "m", group="Size"),
    Parameter("storeys", "How many", 3, 1, MOST_STOREYS, 1, group="Size"),
    Parameter("plan", "The outline", "ell", choices=tuple(PLANS), group="Form"),
    Parameter("roof", "The roof's shape", "gable", choices=tuple(ROOFS), group="Form"),
    Parameter("strangeness", "From faithful to strange", 0.3, 0, 1, group="Form"),
    Parameter("stair_x", "Where the first stair goes, from west to east", 0.3, 0, 1, group="Stair"),
    Parameter("stair_y", "Where it goes, from south to north", 0.8, 0, 1, group="Stair"),
)
DEFAULTS: Parameters = {parameter.name: parameter.default for parameter in PARAMETERS}


def checked(values: Mapping[str, Value]) -> Parameters:
    """The same values with their proper types."""
    return checked_values(values, PARAMETERS, "buildings")


def any_of(odds: Mapping[str, float], rng: np.random.Generator) -> str:
    """One of the words, as often as its odds say."""
    return str(rng.choice(list(odds), p=np.array(list(odds.values())) / sum(odds.values())))


def draw(rng: np.random.Generator, fixed: Parameters) -> Parameters:
    """Random parameters. Unless `fixed` asks for more, the building fits one tile."""
    plan = str(fixed.get("plan", any_of(PLANS, rng)))
    longest = max(float(fixed.get(side, 0)) for side in ("width", "depth"))
    low, high = {"block": 8.4, "ell": 9.6}.get(plan, 10.6), ONE_TILE
    if longest > ONE_TILE:
        low, high = max(low, 0.5 * longest), max(high, 0.9 * longest)
    width, depth = (round(rng.uniform(low, high) * 5) / 5 for _ in range(2))
    stair_x, stair_y, strangeness = rng.random(3).round(2).tolist()
    return {
        "width": width,
        "depth": depth,
        "storeys": int(rng.choice([2, 3], p=[0.45, 0.55])),
        "plan": plan,
        "roof": any_of(ROOFS, rng),
        "strangeness": round(0.7 * strangeness**1.5, 2),
        "stair_x": stair_x,
        "stair_y": stair_y,
    } | fixed


def nudge(parameters: Parameters, strength: float, rng: np.random.Generator) -> Parameters:
    """Parameters near these, for a building of the same width and depth."""
    varied = dict(parameters)
    for name, odds in (("plan", PLANS), ("roof", ROOFS)):
        if rng.random() < strength:
            varied[name] = any_of(odds, rng)
    for name in ("strangeness", "stair_x", "stair_y"):
        varied[name] = round(float(np.clip(rng.normal(float(varied[name]), 0.5 * strength), 0, 1)), 2)
    if rng.random() < 0.6 * strength:
        varied["storeys"] = int(np.clip(int(varied["storeys"]) + rng.choice([-1, 1]), 1, MOST_STOREYS))
    return varied
