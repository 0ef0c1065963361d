"""Checks a garden against its brief on a small label map."""

from dataclasses import dataclass

import numpy as np

from parti.gardens.scenery.plan import Plan
from parti.gardens.scenery.wishes import KINDS
from parti.geometry.scene import Scene
from parti.render.tracing import Stage, maps

SIZE = (300, 200)
LEAST_SHARE = 0.0005  # of the picture: 350 pixels of 1024 × 682
_SMALL = ("koi", "lantern", "people", "bench_rail", "lattice_window", "moon_gate")  # need a third as much
_SHOWN_BY = {
    **{family: kinds for family, kinds in KINDS.items()},
    "reflection": ("pond", "stream"),
    "courtyard": ("white_wall",),
}


@dataclass(frozen=True)
class Inspection:
    """What the camera sees."""

    shares: dict[str, float]  # of the picture, by label
    visible: float  # the share of the building that nothing hides
    faults: list[str]


class Inspector:
    """Is made while the buildings stand alone, to learn how much of the picture they could fill."""

    def __init__(self, plan: Plan, buildings: Scene) -> None:
        self._plan = plan
        alone = maps(Stage(buildings), plan.view, SIZE)
        self._subject = np.isin(alone.labels, [n for n, name in enumerate(alone.names) if name == "building"])

    def inspect(self, stage: Stage) -> Inspection:
        """The building must be mostly in view, and all that the brief wants must show."""
        programme, seen = self._plan.programme, maps(stage, self._plan.view, SIZE)
        counts = np.bincount(seen.labels.ravel(), minlength=len(seen.names)) / seen.labels.size
        shares = dict(zip(seen.names, counts.tolist(), strict=True))
        visible = min(shares.get("building", 0) * self._subject.size / max(self._subject.sum(), 1), 1)
        veiled = programme.opening or programme.composes("screened_view")
        faults = (
            []
            if visible >= (0.55 if veiled else 0.72)
            else [f"Only {visible:.0%} of the building is in view."]
        )
        wanted = [*programme.wishes.brief.wanted, *["second_building"] * bool(programme.second)]
        for id in wanted:
            share = sum(shares.get(label, 0) for label in _SHOWN_BY.get(id, (id,)))
            if share < LEAST_SHARE / (3 if id in _SMALL else 1):
                faults.append(f"The brief asks for {id.replace('_', ' ')}, which this picture does not show.")
        return Inspection(shares, visible, faults)
