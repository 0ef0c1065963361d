"""The categories, the parameters that they share, and the values usual for each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from parti.errors import PartiError
from parti.study.generator import Parameter, Parameters, Value
from parti.study.parameters import checked_values

if TYPE_CHECKING:
    import numpy as np

RIDGES = ("round", "ganzhe", "cimao", "wentou", "buji", "bulong")  # by rising rank
LATTICES = ("palace", "strips", "fret", "ice", "begonia", "tortoise")


def _number(name: str, meaning: str, default: float, low: float, high: float, step: float = 0) -> Parameter:
    return Parameter(name, meaning, default, low, high, step, group="Building")


def _choice(name: str, meaning: str, *choices: str) -> Parameter:
    return Parameter(name, meaning, choices[0], choices=choices, group="Building")


PARAMETERS = (
    _number("size", "The plan's size, against the usual for the category", 1.0, 0.85, 1.2),
    _number("bays", "Bays across the front, held to what the category allows", 3, 1, 5, step=1),
    _number("steepness", "The roof's slopes, against those of the tizhan rule", 1.0, 0.85, 1.2),
    _choice("corner", "The eave itself sweeps up (nenqiang), or only its ridge", "nenqiang", "shuiqiang"),
    _number("upturn", "How far the corners rise, against the usual", 1.0, 0.6, 1.3),
    _choice("ridge", "The main ridge and its ornament, by rising rank", *RIDGES),
    _choice("lattice", "The pattern of doors, windows and railings", *LATTICES),
    _choice("eaves", "One eave or two, on kiosks and halls that can take a second", "single", "double"),
    _choice("sides", "Whether a kiosk is open, or has white walls with shaped doors", "open", "walled"),
    _choice("timber", "The lacquer's colour", "chestnut", "red", "black"),
    _choice("polygon", "The plan of a polygonal tower", "octagon", "hexagon"),
)


@dataclass(frozen=True)
class Category:
    """One kind of building, and the choices that the craft leaves open for it."""

    title: str
    chinese: str
    bays: tuple[int, ...] = ()  # the usual first; empty where the plan fixes them
    ridges: tuple[str, ...] = ()  # the usual first; empty where there is no main ridge
    corner: str = "nenqiang"  # the usual; empty where there are no corners
    lattice: str = "palace"
    double: bool = False  # may take a second eave
    walled: bool = False  # may take walls


_HALL, _HOUSE, _LIGHT = ("wentou", "buji", "bulong", "round"), RIDGES[3:0:-1], RIDGES[:2]

CATEGORIES = {
    "hall_hip_gable": Category("Hip-and-gable hall", "歇山厅", (3, 5), _HALL, double=True),
    "hall_hard_gable": Category("Hard-gable hall", "硬山厅", (5, 3), ("buji", *_HOUSE), "", "strips"),
    "hall_four_sided": Category("Four-sided hall", "四面厅", (3, 5), ("bulong", *_HALL[:2]), double=True),
    "xuan_open": Category("Open lodge", "敞轩", (3, 1), ("round",), "shuiqiang", "fret"),
    "xuan_studio": Category("Studio", "书斋", (3, 2), ("round",), "", "ice"),
    "tower_multi_eave": Category("Multi-eaved tower", "重檐楼", (3, 5), ("round", *_HALL[:2]), "shuiqiang"),
    "tower_hip_gable": Category(
        "Hip-and-gable tower", "歇山楼", (3,), ("round", "wentou"), lattice="begonia"
    ),
    "tower_hard_gable": Category(
        "Hard-gable tower", "硬山楼", (3, 5), ("cimao", "wentou", "buji"), "", "strips"
    ),
    "tower_polygonal": Category("Polygonal tower", "多角阁", lattice="tortoise"),
    "xie_waterside": Category("Waterside pavilion", "水榭", (3, 1), ("round",), lattice="ice"),
    "xie_over_water": Category("Over-water pavilion", "水阁", (3, 1, 2), _LIGHT, lattice="begonia"),
    "fang_boat": Category("Boat pavilion", "舫", (3, 2, 4), ("round",)),
    "fang_land": Category("Boat hall", "船厅", (4, 3, 5), ("round",), "shuiqiang", "strips"),
    "ting_square": Category("Square kiosk", "方亭", double=True, walled=True),
    "ting_hexagonal": Category("Hexagonal kiosk", "六角亭", double=True, walled=True),
    "ting_octagonal": Category("Octagonal kiosk", "八角亭", lattice="tortoise", double=True, walled=True),
    "ting_round": Category("Round kiosk", "圆亭", corner="", double=True),
    "ting_fan": Category("Fan kiosk", "扇亭", (), ("round",), "shuiqiang"),
    "ting_half": Category("Half kiosk", "半亭"),
    "ting_hip_gable": Category("Hip-and-gable kiosk", "歇山亭", (3, 1), ("round", "wentou"), double=True),
}


@dataclass(frozen=True)
class Choices:
    """Checked parameters, held to what one category allows."""

    size: float
    bays: int
    steepness: float
    corner: str
    upturn: float
    ridge: str
    lattice: str
    double: bool
    walled: bool
    timber: str
    polygon: int

    def sized(self, length: float) -> float:
        """A usual length at this size, to the nearest 50 mm."""
        return round(length * self.size * 20) / 20


def usual(category: str) -> Parameters:
    """The parameters of the category's most typical building."""
    kind = _category(category)
    values: Parameters = {parameter.name: parameter.default for parameter in PARAMETERS}
    values["lattice"] = kind.lattice
    if kind.bays:
        values["bays"] = kind.bays[0]
    if kind.ridges:
        values["ridge"] = kind.ridges[0]
    if kind.corner:
        values["corner"] = kind.corner
    return values


def sample(category: str, rng: "np.random.Generator") -> Parameters:
    """Random parameters that suit the category, leaning to the usual."""
    kind, values = _category(category), usual(category)
    options: dict[str, tuple[Value, ...]] = {
        "bays": kind.bays,
        "ridge": kind.ridges,
        "eaves": ("single", "double") if kind.double else (),
        "sides": ("open", "walled") if kind.walled else (),
        "polygon": (),  # a hexagon only when it is asked for
    }
    for parameter in PARAMETERS:
        among = options.get(parameter.name, parameter.choices)
        if among and rng.random() < 0.55:
            values[parameter.name] = among[rng.integers(len(among))]
        elif not parameter.choices and not parameter.step:
            values[parameter.name] = round(float(rng.triangular(parameter.low, 1, parameter.high)), 3)
    return values


def choose(category: str, parameters: Mapping[str, Value]) -> Choices:
    """Fills in what is missing and checks the rest. Names that are not a building's are left alone."""
    kind, values = _category(category), usual(category)
    given = {name: parameters[name] for name in values if name in parameters}
    values |= checked_values(given, PARAMETERS, "gardens")
    bays, ridge = float(values["bays"]), str(values["ridge"])
    rank = RIDGES.index(ridge)
    return Choices(
        size=float(values["size"]),
        bays=min(kind.bays, key=lambda allowed: abs(allowed - bays), default=1),
        steepness=float(values["steepness"]),
        corner=str(values["corner"]),
        upturn=float(values["upturn"]),
        ridge=min(kind.ridges, key=lambda allowed: abs(RIDGES.index(allowed) - rank), default="round"),
        lattice=str(values["lattice"]),
        double=kind.double and values["eaves"] == "double",
        walled=kind.walled and values["sides"] == "walled",
        timber=str(values["timber"]),
        polygon=6 if values["polygon"] == "hexagon" else 8,
    )


def _category(name: str) -> Category:
    if name not in CATEGORIES:
        raise PartiError(f"There is no category {name!r}. Choose from: {', '.join(CATEGORIES)}.")
    return CATEGORIES[name]
