"""What one garden contains: the brief's wishes, filled out by the parameters."""

from collections.abc import Mapping
from dataclasses import dataclass

from parti.gardens import twins
from parti.gardens.brief.record import BUILDING
from parti.gardens.scenery.parameters import BRIDGES, completed
from parti.gardens.scenery.wishes import NEED_WATER, Wishes
from parti.study.generator import Parameters, Value

FROM_ABOVE = ("high_angle", "aerial")


@dataclass(frozen=True)
class Programme:
    """`parts` holds the ids of the water, ground and built elements. Plants follow from `wishes`."""

    wishes: Wishes
    values: Parameters
    siting: str
    parts: frozenset[str]
    stone: str | None  # None where rocks are ruled out, and banks are of dressed granite
    second: str | None
    opening: str | None  # "framed_view" or "leaked_view", if the camera looks through a wall
    notes: tuple[str, ...]

    def __getitem__(self, name: str) -> str:
        return str(self.values[name])

    def number(self, name: str) -> float:
        """A parameter that is a number."""
        return float(self.values[name])

    def has(self, *ids: str) -> bool:
        """Whether any of these is a part of the garden."""
        return not self.parts.isdisjoint(ids)

    def composes(self, id: str) -> bool:
        """Whether the brief asks for this kind of view."""
        return id in self.wishes.brief.composition

    def relation_to_building(self, id: str) -> str | None:
        """Where the brief puts an element, seen from the building."""
        opposite = {"behind": "in_front_of", "left_of": "right_of", "against": "behind"}
        opposite |= {"in_front_of": "behind", "right_of": "left_of", "facing": "in_front_of"}
        for each in self.wishes.brief.relations:
            if (each.subject, each.object) == (id, BUILDING):
                return each.relation
            if (each.subject, each.object) == (BUILDING, id):
                return opposite.get(each.relation, each.relation)
        return None


def programme_of(parameters: Mapping[str, Value], wishes: Wishes) -> Programme:
    """Where a parameter and the brief disagree about an element, the brief wins."""
    values, brief, notes = completed(parameters, wishes), wishes.brief, []
    category, siting, viewpoint = (str(values[name]) for name in ("category", "siting", "viewpoint"))
    afloat = category in NEED_WATER
    if afloat and not wishes.allows("pond"):
        notes.append("This kind of building stands in a pond, so the pond is kept.")
    if category == "ting_half" and not wishes.allows("white_wall"):
        notes.append("A half pavilion leans on a wall, so that stretch of wall is kept.")
    wet = afloat or wishes.asks("water")
    wet |= wishes.allows("water") and (siting != "court" or viewpoint == "across_water")
    blocked = {"terrace": not wishes.allows("terrace"), "knoll": not wishes.allows("hill")}
    blocked["island"] = not (wet and wishes.allows("island") and wishes.allows("pond"))
    if (
        blocked.get(siting)
        or (afloat and siting != "court")
        or (category == "ting_half" and siting in blocked)
    ):
        siting = "bank"

    parts = {str(values["backdrop"]), "white_wall" if values["backdrop"] != "trees" else "", "paving"}
    parts |= {"lattice_window"} | ({"white_wall", "moon_gate"} if siting == "court" else set())
    parts |= {"white_wall"} if category == "ting_half" or wishes.asks("courtyard") else set()
    parts |= {"lantern"} if values["light"] in ("dusk", "night", "moonlight") else set()
    parts |= {"pagoda"} if "borrowed_view" in brief.composition else set()
    if wet and not wishes.asks(*BRIDGES):
        parts.add("zigzag_bridge" if siting == "island" else str(values["crossing"]))
    parts = {id for id in parts if wishes.allows(id)} | wishes.wanted
    if wishes.asks("bridge") and parts.isdisjoint(BRIDGES):
        parts.add(next(filter(wishes.allows, BRIDGES), BRIDGES[0]))
    if wet:
        broad = "stream" not in parts or siting == "island" or wishes.asks("lotus", "reflection", "koi")
        pond = afloat or wishes.asks("pond", "island") or (broad and wishes.allows("pond"))
        parts |= {"water", "pond" if pond else "stream"}
    if wishes.asks("bench_rail") and wishes.allows("corridor"):
        parts.add("corridor")  # not every building has a bench rail of its own

    stones = [id for id in (str(values["stone"]), "taihu_rock", "yellow_stone") if wishes.allows(id)]
    rocky = wishes.allows("rockery") or wishes.asks("taihu_rock", "yellow_stone")
    stone = "yellow_stone" if wishes.asks("yellow_stone") else stones[0] if stones and rocky else None
    if stone is None and wishes.asks("rockery", "waterfall"):
        stone = str(values["stone"])

    second = brief.second if brief.second in twins.CATEGORIES else None
    if second is None and (viewpoint == "from_inside" or "opposite_view" in brief.composition):
        second = "ting_square" if category == "ting_hexagonal" else "ting_hexagonal"
    opening = next((id for id in ("framed_view", "leaked_view") if id in brief.composition), None)
    if opening and viewpoint in (*FROM_ABOVE, "from_inside"):
        if viewpoint in FROM_ABOVE:
            notes.append("A view from above cannot pass through an opening, so it is not framed.")
        opening = None
    if opening and not wishes.allows("moon_gate" if opening == "framed_view" else "lattice_window"):
        opening = None
    return Programme(wishes, values, siting, frozenset(parts), stone, second, opening, tuple(notes))
