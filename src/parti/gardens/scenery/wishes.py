"""What a brief demands of the scene, and what it forbids, with all that follows from each."""

from dataclasses import dataclass
from functools import lru_cache

import orjson

from parti.errors import PartiError
from parti.gardens.brief.record import Brief

NEED_WATER = ("xie_waterside", "xie_over_water", "fang_boat")
KINDS = {
    "water": ("pond", "stream", "waterfall"),
    "bridge": ("zigzag_bridge", "arch_bridge", "covered_bridge"),
}
_AFLOAT = ("pond", "stream", "waterfall", "island", "reflection", "lotus", "koi", "bridge", *KINDS["bridge"])
_IN_WALLS = ("moon_gate", "lattice_window")
_TREES = frozenset(("willow", "pine", "plum", "maple", "osmanthus", "crabapple", "magnolia"))
_FLOWERS = frozenset(("plum", "osmanthus", "peony", "crabapple", "magnolia"))
# "No trees", "no flowers" and "no plants" are read as lists of species, and cover those that have no id.
_UNNAMED = {
    _TREES: ("camphor", "elm", "ginkgo"),
    _FLOWERS: ("azalea", "iris", "water_lily"),
    _TREES | _FLOWERS | {"bamboo", "banana"}: ("shrub", "jasmine", "grass"),
}


@dataclass(frozen=True)
class Wishes:
    """What is wanted wins over what is ruled out: a moon gate brings its wall."""

    brief: Brief
    wanted: frozenset[str]
    barred: frozenset[str]

    @classmethod
    def of(cls, brief: Brief) -> "Wishes":
        """A kind goes with its family, and what needs water or a wall goes with that."""
        wanted, barred = set(brief.wanted), set(brief.unwanted)
        if wanted.intersection(_AFLOAT):
            wanted.add("water")
        if wanted.intersection(_IN_WALLS):
            wanted.add("white_wall")
        barred.update(kind for family in KINDS if family in barred for kind in KINDS[family])
        if {"pond", "stream"} <= barred and "water" not in wanted:
            barred.add("water")
        if "water" in barred - wanted:
            barred.update(_AFLOAT)
        if "white_wall" in barred:
            barred.update(_IN_WALLS)
        for named, others in _UNNAMED.items():
            if named <= barred | wanted and len(named - barred) <= 2:
                barred.update(others)
        if "corridor" in barred:
            barred.add("covered_bridge")
        return cls(brief, frozenset(wanted), frozenset(barred - wanted))

    def asks(self, *ids: str) -> bool:
        """Whether any of these must be in the picture."""
        return not self.wanted.isdisjoint(ids)

    def allows(self, id: str) -> bool:
        """Whether this may be in the garden."""
        return id not in self.barred


def setting_of(brief: Brief) -> str:
    """The brief as the `setting` that its designs inherit."""
    return orjson.dumps(brief.to_json()).decode()


@lru_cache(maxsize=32)
def wishes_in(setting: str) -> Wishes:
    """An empty setting asks for any garden."""
    try:
        return Wishes.of(Brief.from_json(orjson.loads(setting)) if setting else Brief())
    except (ValueError, TypeError, AttributeError) as error:
        raise PartiError("A garden's setting must be a brief, as `garden_setting` writes it.") from error
