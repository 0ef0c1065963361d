"""Where a draughtsman would draw a line: at steps in depth, creases and changes of material."""

from typing import TYPE_CHECKING

import numpy as np

from parti.render.tracing.lanes import Floats

if TYPE_CHECKING:
    from parti.render.tracing.survey import Maps


def find_lines(seen: "Maps") -> Floats:
    return np.zeros_like(seen.depth)
