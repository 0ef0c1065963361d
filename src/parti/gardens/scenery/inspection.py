"""Checks a garden against its brief on a small label map."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parti.gardens.scenery.plan import Plan
from parti.gardens.scenery.wishes import KINDS
from parti.geometry.scene import Scene
from parti.render.tracing import Maps, Stage, maps

SIZE = (300, 200)
LEAST_SHARE = 0.0005  # of the picture: 350 pixels of 1024 × 682
_SMALL = ("koi", "lantern", "people", "bench_rail", "lattice_window", "moon_gate")  # need a third as much
_BUILDING = ("building", "bench_rail")
SHOWN_BY = {
    **KINDS,
    "reflection": ("pond", "stream"),
    "courtyard": ("white_wall",),
}


@dataclass(frozen=True)
class Inspection:
    """What the camera sees."""

    visible: float  # the share of the building above its floor that nothing hides
    faults: list[str]


class Inspector:
    """Is made while the buildings stand alone, to learn how much of the picture they could fill."""

    def __init__(self, plan: Plan, buildings: Scene) -> None:
        self._plan = plan
        alone, (eye, corner, _, down) = maps(Stage(buildings), plan.view, SIZE), plan.view.frame(SIZE)
        slopes = corner[2] + down[2] * (np.arange(SIZE[1])[:, None] + 0.5)
        floor = plan.buildings[0].at[2] + plan.buildings[0].size.floor  # rocks may hide the plinth
        self._subject = _pixels(alone, _BUILDING) & (eye[2] + slopes * np.minimum(alone.depth, 1e6) > floor)

    def inspect(self, stage: Stage) -> Inspection:
        """The building must be mostly in view, and all that the brief wants must show."""
        programme, seen = self._plan.programme, maps(stage, self._plan.view, SIZE)
        counts = np.bincount(seen.labels.ravel(), minlength=len(seen.names)) / seen.labels.size
        shares = dict(zip(seen.names, counts.tolist(), strict=True))
        visible = float((_pixels(seen, _BUILDING) & self._subject).sum() / max(self._subject.sum(), 1))
        veiled = programme.opening or programme.composes("screened_view")
        faults = (
            []
            if visible >= (0.65 if veiled else 0.85)
            else [f"Only {visible:.0%} of the building is in view."]
        )
        wanted = [*programme.wishes.brief.wanted, *["second_building"] * bool(programme.second)]
        for id in wanted:
            share = sum(shares.get(label, 0) for label in SHOWN_BY.get(id, (id,)))
            if share < LEAST_SHARE / (3 if id in _SMALL else 1):
                faults.append(f"The brief asks for {id.replace('_', ' ')}, which this picture does not show.")
        return Inspection(visible, faults)


def _pixels(seen: Maps, labels: tuple[str, ...]) -> NDArray[np.bool_]:
    return np.array([name in labels for name in seen.names])[seen.labels]
