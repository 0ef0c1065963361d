"""A garden's parameters, and the values that a brief leaves open."""

from collections.abc import Mapping

import numpy as np

from parti.gardens import twins
from parti.gardens.brief.record import BUILDING, Brief
from parti.gardens.scenery.wishes import NEED_WATER, Wishes
from parti.study.generator import Parameter, Parameters, Value
from parti.study.parameters import checked_values

Odds = dict[str, float]

BRIDGES = ("zigzag_bridge", "arch_bridge", "covered_bridge")
_ACCENTS: dict[str, Odds] = {
    "spring": {"willow": 3, "crabapple": 3, "magnolia": 1, "plum": 1},
    "summer": {"willow": 4, "maple": 1.5, "pine": 1.5},
    "autumn": {"maple": 5, "willow": 1, "pine": 0.5},
    "winter": {"plum": 3, "pine": 3},
}
_VIEWPOINTS = (
    *("eye_level", "three_quarter", "across_water", "frontal", "low_angle"),
    *("high_angle", "aerial", "close_up", "distant", "from_inside"),
)
_USUAL_SITINGS: dict[str, Odds] = {
    "hall_hip_gable": {"terrace": 3, "bank": 1},
    "hall_hard_gable": {"court": 2, "terrace": 2},
    "hall_four_sided": {"terrace": 1},
    "xuan_open": {"knoll": 1, "bank": 2},
    "xuan_studio": {"court": 3, "bank": 1},
    "tower_hard_gable": {"court": 1, "terrace": 1, "bank": 1},
    "tower_polygonal": {"knoll": 3, "bank": 1},
    "fang_land": {"court": 1},
    "ting_square": {"bank": 3, "terrace": 1},
    "ting_hexagonal": {"island": 2, "bank": 2, "knoll": 1},
    "ting_round": {"knoll": 3, "bank": 1},
    "ting_half": {"court": 1, "bank": 2},
    "ting_hip_gable": {"knoll": 3, "bank": 1},
}
_SITING_ON = {"hill": "knoll", "rockery": "knoll", "yellow_stone": "knoll", "island": "island"}


def _choice(name: str, meaning: str, group: str, *choices: str) -> Parameter:
    return Parameter(name, meaning, choices[0], choices=choices, group=group)


_CATEGORY = Parameter(
    "category", "The kind of building", "ting_hexagonal", choices=tuple(twins.CATEGORIES), group="Building"
)
_OWN = (
    _choice("siting", "What the building stands on", "Garden", "bank", "terrace", "knoll", "island", "court"),
    Parameter("breadth", "The width of the pond or court, against the usual", 1.0, 0.8, 1.3, group="Garden"),
    _choice("open_side", "The side of the building on which the view runs on", "Garden", "right", "left"),
    _choice("crossing", "The bridge", "Garden", *BRIDGES, "none"),
    _choice("backdrop", "What stands behind the building", "Garden", "white_wall", "corridor", "trees"),
    _choice("stone", "The stone of banks and rockeries", "Garden", "taihu_rock", "yellow_stone"),
    Parameter("planting", "How dense the planting is, against the usual", 1.0, 0.7, 1.3, group="Garden"),
    _choice("season", "The season", "Picture", "summer", "spring", "autumn", "winter"),
    _choice(
        "accent",
        "The tree that leads the planting",
        "Garden",
        *("willow", "maple", "pine", "plum", "crabapple", "magnolia"),
    ),
    _choice(
        "light", "The time of day", "Picture", "afternoon", "morning", "noon", "dusk", "night", "moonlight"
    ),
    _choice("weather", "The weather", "Picture", "clear", "overcast", "mist", "rain", "snow"),
    _choice("viewpoint", "Where the camera stands", "Picture", *_VIEWPOINTS),
    Parameter("turn", "How far the building turns from the camera", 22, 8, 34, unit="°", group="Picture"),
    Parameter("distance", "The camera's distance, against the usual", 1.0, 0.92, 1.15, group="Picture"),
)
PARAMETERS = (_CATEGORY, *twins.PARAMETERS, *_OWN)
_NAMED = {parameter.name: parameter for parameter in PARAMETERS}


def checked(values: Mapping[str, Value]) -> Parameters:
    """The values, with numbers that were given as text read."""
    return checked_values(values, PARAMETERS, "gardens")


def completed(values: Mapping[str, Value], wishes: Wishes) -> Parameters:
    """Every parameter: as given, else as the brief states or makes likeliest."""
    return _filled(checked(values), wishes, None)


def draw(rng: np.random.Generator, fixed: Mapping[str, Value], wishes: Wishes) -> Parameters:
    """Random parameters that keep `fixed` and whatever the brief states."""
    return _filled(checked(fixed), wishes, rng)


def nudge(start: Parameters, strength: float, rng: np.random.Generator, wishes: Wishes) -> Parameters:
    """Each choice is drawn again with probability `strength`, and each number moves that far to a new one."""
    sliding = [each.name for each in PARAMETERS if not each.choices and not each.step]
    kept = {name: value for name, value in start.items() if name not in sliding and rng.random() >= strength}
    if "category" not in kept:
        kept.pop("siting", None)
    fresh = draw(rng, kept, wishes)
    for name in sliding:
        fresh[name] = round(float(start[name]) + strength * (float(fresh[name]) - float(start[name])), 3)
    return fresh


def _filled(given: Parameters, wishes: Wishes, rng: np.random.Generator | None) -> Parameters:
    values = dict(given)
    if "category" not in values:
        values["category"] = _pick(_categories(wishes), rng)
    category = str(values["category"])
    building = twins.sample(category, rng) if rng else twins.usual(category)
    values = building | _stated_form(wishes.brief) | values
    for each in _OWN:
        if each.name in values:
            continue
        if each.choices:
            values[each.name] = _pick(_odds(each, values, wishes), rng)
        elif rng:
            values[each.name] = round(float(rng.triangular(each.low, float(each.default), each.high)), 3)
        else:
            values[each.name] = each.default
    return {name: values[name] for name in _NAMED}


def _pick(odds: Odds, rng: np.random.Generator | None) -> str:
    if rng is None:
        return max(odds, key=odds.__getitem__)
    reach = np.cumsum(list(odds.values()))
    return list(odds)[int(np.searchsorted(reach, rng.random() * reach[-1]))]


def _categories(wishes: Wishes) -> Odds:
    named = [id for id in wishes.brief.choices if id in twins.CATEGORIES] or list(twins.CATEGORIES)
    dry = [id for id in named if wishes.allows("water") or id not in NEED_WATER]
    return dict.fromkeys(dry or named, 1.0)


def _stated_form(brief: Brief) -> Parameters:
    form: Parameters = {}
    if brief.bays:
        form["bays"] = min(brief.bays, _NAMED["bays"].high)
    if brief.sides == 6:
        form["polygon"] = "hexagon"
    if brief.corner in _NAMED["corner"].choices:
        form["corner"] = str(brief.corner)
    if (
        {"single_eave", "double_eave"} & {*brief.modifiers}
        or "double_eave" in brief.unwanted
        or brief.landmark
    ):
        form["eaves"] = "double" if "double_eave" in brief.modifiers else "single"
    if "round_ridge" in brief.modifiers:
        form["ridge"] = "round"
    if (
        "open_sided" in brief.modifiers
        or "bench_rail" in brief.wanted
        or {"white_wall", "moon_gate"} & set(brief.unwanted)
    ):
        form["sides"] = "open"
    return form


def _odds(parameter: Parameter, so_far: Parameters, wishes: Wishes) -> Odds:
    """The choice that the brief states, or else the usual odds of those that it does not rule out."""
    brief = wishes.brief
    if parameter.name == "siting":
        return _sitings(str(so_far["category"]), wishes)
    stated = (brief.season, brief.light, brief.weather, brief.viewpoint, *brief.wanted, _open_side(brief))
    if asked := [choice for choice in parameter.choices if choice in stated]:
        return dict.fromkeys(asked, 1.0)
    winter = so_far.get("season") == "winter"
    usual: dict[str, Odds] = {
        "crossing": {"zigzag_bridge": 4, "arch_bridge": 3, "covered_bridge": 1, "none": 1.5},
        "backdrop": {"white_wall": 3, "corridor": 3, "trees": 1},
        "stone": {"taihu_rock": 3, "yellow_stone": so_far.get("siting") != "court"},
        "season": _seasons(brief),
        "accent": _ACCENTS[str(so_far.get("season", "summer"))],
        "light": {"afternoon": 6, "morning": 2, "dusk": 1.2, "noon": 0.8},
        "weather": {"snow": 2, "clear": 1} if winter else {"clear": 8, "mist": 0.6, "overcast": 0.3},
        "viewpoint": {"eye_level": 5, "three_quarter": 1.5, "across_water": 2 * wishes.allows("water")},
    }
    every = dict.fromkeys(parameter.choices, 1.0)
    for odds in (usual.get(parameter.name, every), every):
        if left := {choice: weight for choice, weight in odds.items() if weight and wishes.allows(choice)}:
            return left
    return every


def _seasons(brief: Brief) -> Odds:
    """A plant that the brief names is shown at its best."""
    if brief.weather == "snow":
        return {"winter": 1}
    best = {"lotus": "summer", "maple": "autumn", "plum": "winter", "osmanthus": "autumn"}
    best |= dict.fromkeys(("peony", "wisteria", "crabapple", "magnolia"), "spring")
    named = {best[id]: 1.0 for id in brief.wanted if id in best}
    if len(named) > 1:
        named.pop("winter", None)
    return named or {"summer": 3.5, "spring": 3, "autumn": 3, "winter": 0.4 * (brief.weather is None)}


def _sitings(category: str, wishes: Wishes) -> Odds:
    for each in wishes.brief.relations:
        if each.subject == BUILDING and each.relation == "on" and each.object in _SITING_ON:
            return {_SITING_ON[each.object]: 1}
    for element, siting in (("terrace", "terrace"), ("courtyard", "court"), ("hill", "knoll")):
        if wishes.asks(element):
            return {siting: 1}
    if not wishes.allows("water"):
        usual: Odds = {"court": 2, "knoll": 2 * ("knoll" in _USUAL_SITINGS.get(category, {}))}
    else:
        usual = _USUAL_SITINGS.get(category, {"bank": 1})
    needs = {"terrace": "terrace", "knoll": "hill", "island": "island", "court": "courtyard", "bank": ""}
    left = {siting: odds for siting, odds in usual.items() if odds and wishes.allows(needs[siting])}
    return left or {"bank": 1}


def _open_side(brief: Brief) -> str | None:
    """Bridges and a second building stand on the open side; gates, rockeries and corridors on the other."""
    for each in brief.relations:
        if each.relation in ("left_of", "right_of") and BUILDING in (each.subject, each.object):
            other = each.object if each.subject == BUILDING else each.subject
            left = (each.relation == "left_of") == (each.object == BUILDING)
            if other in ("second", "bridge", "stream", *BRIDGES):
                return "left" if left else "right"
            if other in ("moon_gate", "rockery", "waterfall", "corridor", "island"):
                return "right" if left else "left"
    return None
