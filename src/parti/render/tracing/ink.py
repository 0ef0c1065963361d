"""An ink-line drawing."""

import numpy as np

from parti.render.tracing.lines import find_lines
from parti.render.tracing.stage import Stage
from parti.render.tracing.survey import Pixels, maps
from parti.render.tracing.view import View


def ink_drawing(stage: Stage, view: View, size: tuple[int, int] = (1024, 682)) -> Pixels:
    return np.repeat(255 - 255 * find_lines(maps(stage, view, size))[..., None], 3, 2).astype(np.uint8)
