"""The 130 forms of the paper's questionnaire, and forms as its networks see them.

The paper is "Aesthetic Assessment of Free-Form Space Structures Using Machine Learning Based on the Expert's
Experiences". It describes its families of forms but does not publish the forms.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import shapely

from parti.frames.arrays import Floats
from parti.frames.building import plan_size, shape_layers
from parti.frames.fitting import local_outline
from parti.frames.parameters import DEFAULTS, SIDES, to_form
from parti.frames.sampling import tidy
from parti.frames.site import Site, site_of
from parti.study.generator import Parameters

FORM_COUNT = 130
NODE_COUNT = 221
_REMOVALS = ("oculus", "corners", "notch", "slots", "alternate", "scattered")
_DISPLACEMENTS = ("folds", "peaks", "rings", "random")
_FAMILIES = tuple(product(("top", "both"), (1, 2, 3, 4)))


def paper_forms(seed: int) -> list[Parameters]:
    """The flat grid; 65 forms with curved sides; 32 more with nodes removed; and 32 with nodes displaced.

    Each group goes round the eight families: one to four curved sides, in the top layer or in both.
    """
    rng = np.random.default_rng(seed)
    forms = [dict(DEFAULTS)]
    while (number := len(forms) - 1) < FORM_COUNT - 1:
        values = DEFAULTS | _curved(rng, *_FAMILIES[number % len(_FAMILIES)])
        if number >= 97:
            kind = _DISPLACEMENTS[(number + number // 8) % len(_DISPLACEMENTS)]
            values |= {"displaced": kind, "displacement": rng.uniform(0.35, 0.7)}
        elif number >= 65:
            kind = _REMOVALS[(number + number // 8) % len(_REMOVALS)]
            values |= {"removed": kind, "removed_size": rng.uniform(0.3, 0.9)}
        if (values := tidy(values, {})) not in forms:
            forms.append(values)
    return forms


def node_inputs(parameters: Parameters, seed: int, setting: str) -> Floats:
    """663 numbers: x, y and z of the 121 top nodes, then the 100 bottom ones. A removed node's are NaN.

    Heights are from the lowest node. A form of another grid or size is drawn again on the paper's grid,
    over 100 m², and nodes outside the user's outline are absent.
    """
    form, site = to_form(parameters), site_of(setting)
    width, length = plan_size(form, site)
    aspect = float(np.clip(np.sqrt(width / length), 1 / 3, 3))
    form = replace(form, grid="square", cells_x=10, cells_y=10, width=10 * aspect, length=10 / aspect)
    shaped = shape_layers(replace(form, height=0.0), seed, Site())
    lattice, kept = shaped.lattice, np.ones(len(shaped.bottom), bool)
    if site.rings:
        kept = shapely.contains_xy(local_outline(site), *(lattice.centres * (width, length) / 2).T)
    nodes = np.full((NODE_COUNT, 3), np.nan)
    nodes[lattice.cells[kept]] = shaped.top[lattice.cells[kept]]
    kept &= shaped.has_bottom
    nodes[len(shaped.top) + lattice.slots[kept]] = shaped.bottom[kept]
    return nodes.ravel()


def _curved(rng: np.random.Generator, layers: str, count: int) -> Parameters:
    values: Parameters = {"layers": layers, "ripple": rng.uniform(-0.9, 1) * (rng.random() < 0.4)}
    scale = (0.55 if layers == "top" else 1.0) * (1.15 - 0.1 * count)
    alike = rng.random() < 0.5
    curve: tuple[str, float] | None = None
    for side in rng.permutation(SIDES)[:count]:
        if curve is None or not alike:
            if rng.random() < 0.3:
                curve = "wave", rng.choice([-1, 1]) * rng.uniform(0.07, 0.13)
            else:
                curve = "arch", rng.uniform(0.12, 0.28) * (-0.7 if rng.random() < 0.25 else 1)
        values[f"{side}_{curve[0]}"] = scale * curve[1]
    return values
