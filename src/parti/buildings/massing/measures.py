"""What can be measured of a building before its inside has been generated."""

import numpy as np

from parti.buildings.massing.massing import PITCH, Massing, tops


def measure_massing(massing: Massing) -> dict[str, float]:
    """The values of `measure_list.MASSING_MEASURES`."""
    mass, plans = massing.mass, np.array([massing.plan(level) for level in massing.levels])
    body = mass[:, :, massing.levels[0] :]
    skin = sum(np.count_nonzero(np.diff(body, axis=axis, prepend=False, append=False)) for axis in range(3))
    heights, outline = tops(mass), np.asarray(plans.any(axis=0))
    steps = np.abs(np.diff(heights, axis=0))[:, 1:] + np.abs(np.diff(heights, axis=1))[1:]
    slopes = steps[outline[1:, 1:] & (steps < 4)]
    measures = {
        "gross_area": plans.sum() * PITCH**2,
        "height": heights.max() * PITCH,
        "volume_compactness": 6 * np.count_nonzero(body) ** (2 / 3) / skin,
        "plan_fill": outline.sum() / max(outline.any(axis=0).sum() * outline.any(axis=1).sum(), 1),
        "terrace_area": (plans[:-1] & ~plans[1:]).sum() * PITCH**2,
        "overhang_area": (plans[1:] & ~plans[:-1]).sum() * PITCH**2,
        "roof_slope": np.degrees(np.arctan(slopes.sum() / max(len(slopes), 1))),
    }
    return {name: round(float(value), 4) for name, value in measures.items()}
