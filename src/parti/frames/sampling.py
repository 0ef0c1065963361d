"""Drawing parameters: one leading idea, a little seasoning, and columns that suit it."""

from collections.abc import Callable, Mapping

import numpy as np

from parti.frames.parameters import BY_NAME, DEFAULTS, MAX_CELLS, SIDES
from parti.study.generator import Parameters, Value

Rng = np.random.Generator
BRIEF = ("width", "length", "cells_x", "cells_y", "roof_load")  # the user's to set; never drawn or varied

# A parameter that does nothing while its switch is at the default stays at its own, so it misleads no taste.
_SWITCHES = {
    "base_rise": ("base",),
    "ripple": tuple(f"{side}_arch" for side in SIDES),
    **dict.fromkeys(("pull_x", "pull_y"), ("pull",)),
    **dict.fromkeys(("second_pull_x", "second_pull_y"), ("second_pull",)),
    **dict.fromkeys(("pull_reach", "pull_out", "pull_copies"), ("pull", "second_pull")),
    **dict.fromkeys(("bulge_count", "bulge_radius", "bulge_ring", "bulge_turn"), ("bulge",)),
    "removed_size": ("removed",),
    "displacement": ("displaced",),
}
_HEIGHTS = (
    *("base_rise", "tilt", "pull", "second_pull", "bulge"),
    *(f"{side}_{curve}" for side in SIDES for curve in ("arch", "wave")),
)


def draw(rng: Rng, fixed: Mapping[str, Value]) -> Parameters:
    """Plausible parameters that keep `fixed`, which holds the whole brief. They may yet fail to stand."""
    ideas, odds = zip(*_IDEAS.items(), strict=True)
    values = DEFAULTS | _seasoning(rng) | ideas[rng.choice(len(ideas), p=odds)](rng)
    bays = max(_bays(fixed), 1)
    for name in _HEIGHTS:  # a roof of many bays would otherwise tower over its columns
        values[name] = float(values[name]) / bays**0.4
    values["depth"] = float(values["depth"]) * bays**0.35
    return tidy(values | _supports(rng, values | dict(fixed)), fixed)


def nudge(parameters: Parameters, other: Parameters, strength: float, rng: Rng) -> Parameters:
    """Move towards `other`, an unrelated form, and wander a little. What is switched off mostly stays off."""
    values = dict(parameters)
    group_moves = {item.group: rng.random() < 0.3 + strength for item in BY_NAME.values()}
    for name, item in BY_NAME.items():
        here, there = parameters[name], other[name]
        if name in BRIEF:
            continue
        if isinstance(here, str) or isinstance(there, str) or item.step:
            values[name] = there if rng.random() < strength**1.5 else here
            continue
        room = here if name in ("height", "depth", "column_spread") else item.high - item.low
        wander = 0.5 * strength * (1 - strength) * room * rng.normal() * (here != item.default)
        values[name] = here + strength**2 * group_moves[item.group] * (there - here) + wander
    for first, second in (("south", "north"), ("west", "east")):  # sides that matched mostly go on matching
        for curve in ("arch", "wave"):
            a, b = f"{first}_{curve}", f"{second}_{curve}"
            if parameters[a] == parameters[b] and rng.random() > strength:
                values[b] = values[a]
    return tidy(values, {name: parameters[name] for name in BRIEF})


def tidy(values: Parameters, fixed: Mapping[str, Value]) -> Parameters:
    """Round and clip numbers, put idle parameters at their defaults, and keep `fixed` exactly."""
    tidied: Parameters = {}
    for name, item in BY_NAME.items():
        value = values[name]
        if not isinstance(value, str):
            value = min(max(value, item.low), item.high)
            value = round(value) if item.step else round(float(value), 3) + 0.0
        tidied[name] = fixed.get(name, value)
    for name, switches in _SWITCHES.items():
        if name not in fixed and all(tidied[switch] == DEFAULTS[switch] for switch in switches):
            tidied[name] = DEFAULTS[name]
    return tidied


def complete_brief(fixed: Mapping[str, Value], size: tuple[float, float] | None, fine: float) -> Parameters:
    """Sizes and cells that suit whichever of them the user gave. `fine` scales the cells that are chosen."""
    given = {name: float(fixed[name]) for name in BRIEF if name in fixed}
    if size is not None:
        given = {"width": size[0], "length": size[1]} | given
    axes = (("width", "cells_x"), ("length", "cells_y"))
    modules = [given[side] / given[cells] for side, cells in axes if side in given and cells in given]
    sides = [given[side] for side, _ in axes if side in given]
    usual = min(float(np.prod(sides)) ** (1 / len(sides)) / 10, max(min(sides) / 40, 3.0)) if sides else 1.0
    module = modules[0] if modules else max(usual / fine, 0.3)
    lengths = [given.get(side, given[cells] * module if cells in given else None) for side, cells in axes]
    known = next((length for length in lengths if length is not None), 10.0)
    brief: Parameters = {"roof_load": DEFAULTS["roof_load"]}
    for (side, cells), length in zip(axes, lengths, strict=True):
        length = known if length is None else length
        brief[side] = round(min(max(length, BY_NAME[side].low), BY_NAME[side].high), 3)
        brief[cells] = min(max(round(length / module), 3), MAX_CELLS)
    return brief | dict(fixed)


def _pick(rng: Rng, **odds: float) -> str:
    return list(odds)[int(np.searchsorted(np.cumsum(list(odds.values())), rng.random() * sum(odds.values())))]


def _sign(rng: Rng, positive: float = 0.5) -> int:
    return 1 if rng.random() < positive else -1


def _seasoning(rng: Rng) -> Parameters:
    values: Parameters = {
        "grid": _pick(rng, square=0.56, diagonal=0.28, triangular=0.16),
        "depth": rng.uniform(0.45, 0.7),
        "removed": _pick(rng, none=0.77, oculus=0.14, corners=0.01, notch=0.02, slots=0.02, alternate=0.04),
        "removed_size": rng.uniform(0.2, 0.9),
    }
    if values["removed"] in ("corners", "notch", "slots"):  # other grids would give them ragged edges
        values["grid"] = "square"
    match _pick(rng, plain=0.35, round=0.27, bowed=0.28, tapered=0.1):
        case "round":
            values["roundness"] = rng.uniform(0.4, 0.8)
        case "bowed":
            bow = _sign(rng) * rng.uniform(0.05, 0.14)
            values |= {"bow_x": bow, "bow_y": bow * _sign(rng, 0.6)}
        case "tapered":
            values |= {"taper": _sign(rng) * rng.uniform(0.15, 0.35), "bow_y": rng.uniform(0, 0.12)}
    if rng.random() < 0.15:
        values["tilt"] = -rng.uniform(0.05, 0.18)
    return values


def _based(rng: Rng) -> Parameters:
    base = _pick(rng, vault=0.22, dome=0.26, saddle=0.26, twist=0.26)
    values: Parameters = {"base": base, "base_rise": rng.uniform(0.14, 0.32 if base == "vault" else 0.42)}
    if base == "vault" and rng.random() < 0.6:
        values |= dict.fromkeys(("west_arch", "east_arch"), rng.uniform(-0.14, 0.14))
    return values


def _arched(rng: Rng) -> Parameters:
    first, second = _sign(rng, 0.8) * rng.uniform(0.1, 0.26), _sign(rng, 0.6) * rng.uniform(0.06, 0.16)
    arches = {
        "one": (abs(first) + 0.06, 0, 0, 0),
        "crossed": (first, 0, -first * 0.6, 0),
        "three": (first, second, 0, second),
        "four": (first, second, first, second),
        "free": tuple(rng.uniform(-0.14, 0.22, 4)),
    }[_pick(rng, one=0.2, crossed=0.17, three=0.15, four=0.3, free=0.18)]
    values: Parameters = {f"{side}_arch": arch for side, arch in zip(SIDES, arches, strict=True)}
    return values | {"ripple": rng.uniform(-0.9, 1) * (rng.random() < 0.6)}


def _waved(rng: Rng) -> Parameters:
    wave = _sign(rng) * rng.uniform(0.06, 0.13)
    values: Parameters = {"south_wave": wave, "north_wave": wave * _sign(rng)}
    match _pick(rng, two=0.4, four=0.3, arched=0.3):
        case "four":
            other = _sign(rng) * rng.uniform(0.04, 0.09)
            values |= {"west_wave": other, "east_wave": other * _sign(rng)}
        case "arched":
            values |= dict.fromkeys(("west_arch", "east_arch"), rng.uniform(-0.1, 0.16))
    return values


def _pulled(rng: Rng) -> Parameters:
    places = ((-1, -1), (1, -1), (0, -1), (1, 0), (0, 0))
    first, second = (places[index] for index in rng.permutation(len(places))[:2])
    lift = _sign(rng, 0.75) * rng.uniform(0.15, 0.32)
    return {
        "pull": lift,
        "pull_x": first[0],
        "pull_y": first[1],
        "second_pull": -lift * rng.uniform(0.2, 0.6) * (rng.random() < 0.6),
        "second_pull_x": second[0],
        "second_pull_y": second[1],
        "pull_reach": rng.uniform(0.7, 1.15),
        "pull_out": rng.uniform(0, 0.7),
        "pull_copies": _pick(rng, none=0.25, mirrored=0.2, opposite=0.35, four=0.2),
    }


def _bulged(rng: Rng) -> Parameters:
    count = int(rng.choice([1, 1, 2, 2, 3, 4]))
    radius = rng.uniform(0.9, 1.4) if count == 1 else rng.uniform(0.7, 1.0)
    return {
        "bulge": _sign(rng, 0.85) * radius * rng.uniform(0.14, 0.22),
        "bulge_count": count,
        "bulge_radius": radius,
        "bulge_ring": rng.uniform(0, 0.5) if count == 1 else rng.uniform(0.7, 1.1),
        "bulge_turn": 45.0 * rng.integers(8),
    }


def _lens(rng: Rng) -> Parameters:
    """The top layer alone is curved, over a flat soffit."""
    arch = rng.uniform(0.06, 0.12)
    values: Parameters = {f"{side}_arch": arch for side in rng.permutation(SIDES)[: rng.integers(2, 5)]}
    return values | {"layers": "top", "grid": "square", "tilt": 0.0, "depth": rng.uniform(0.35, 0.5)}


def _folded(rng: Rng) -> Parameters:
    values = _based(rng)
    values |= {"grid": "square", "removed": "none", "base_rise": rng.uniform(0.1, 0.24)}
    displaced = _pick(rng, folds=0.5, peaks=0.2, rings=0.25, random=0.05)
    return values | {"displaced": displaced, "displacement": rng.uniform(0.35, 0.7)}


_IDEAS: dict[Callable[[Rng], Parameters], float] = {
    _based: 0.22, _arched: 0.22, _waved: 0.15, _pulled: 0.18, _bulged: 0.12, _lens: 0.04, _folded: 0.07,
}  # fmt: skip


def _bays(brief: Mapping[str, Value]) -> float:
    """How many bays of a comfortable span fit along the longer side."""
    cells = max(float(brief["cells_x"]), float(brief["cells_y"]))
    return max(cells / 16, max(float(brief["width"]), float(brief["length"])) / 45)


def _supports(rng: Rng, values: Parameters) -> Parameters:
    """Shells stand at their edges; canopies stand on trees set in from them."""
    width, length, bays = float(values["width"]), float(values["length"]), _bays(values)
    module = (width * length / float(values["cells_x"]) / float(values["cells_y"])) ** 0.5
    is_shell = values["base"] in ("vault", "dome") and float(values["base_rise"]) > 0.22
    supports = _pick(rng, corners=0.8, sides=0.14, centre=0.06)
    if values["base"] == "vault":
        supports = _pick(rng, sides=0.6, corners=0.4)
    if bays > 1.5:
        supports = _pick(rng, field=0.5, perimeter=0.3, sides=0.2) if bays < 3 else "field"
    inset = rng.uniform(0, 0.1) if is_shell else rng.uniform(0.1, 0.26)
    height = rng.uniform(2.1, 2.5) * max(min(width, length) / 10, 1) ** 0.55
    crown = rng.uniform(1, 1.5) if is_shell or supports != "corners" else rng.uniform(1, 2.6)
    return {
        "supports": supports,
        "columns_per_side": max(3, round(bays + 1)),
        "column_inset": inset / max(bays, 1),
        "column_spread": crown * max(height / module / 2 * min(bays, 1.4), 1),  # tall trees need wide crowns
        "height": height,
    }
