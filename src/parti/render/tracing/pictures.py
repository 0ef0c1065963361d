"""Path-traced pictures."""

import numpy as np
from numpy.typing import NDArray

from parti.compute.kernels import share_out
from parti.compute.progress import track
from parti.errors import PartiError
from parti.render.tracing.film import denoise, develop, meter
from parti.render.tracing.lanes import Floats
from parti.render.tracing.look import Look
from parti.render.tracing.paths import expose
from parti.render.tracing.precipitation import open_air, veiled
from parti.render.tracing.rays import new_stack
from parti.render.tracing.setting import arrange
from parti.render.tracing.stage import Stage
from parti.render.tracing.view import View

SAMPLES = 8
_BAND = 4  # rows
_PATHS_IN_A_STEP = 1_000_000  # about a second's work, after which progress is shown and Ctrl-C is heard


def picture(
    stage: Stage,
    view: View,
    look: Look,
    size: tuple[int, int] = (1024, 682),
    seed: int = 0,
    samples: int = SAMPLES,
) -> NDArray[np.uint8]:
    """sRGB, (height, width, 3). `samples` is the number of paths through each pixel."""
    exposed = trace(stage, view, look, size, seed, samples)
    light = denoise(exposed, quickly=samples < 4)
    air = open_air(stage, view, look.sky, size)
    return develop(veiled(light, look.sky, seed, air), meter(light, exposed), look.film)


def preview(
    stage: Stage, view: View, look: Look, size: tuple[int, int] = (512, 341), seed: int = 0
) -> NDArray[np.uint8]:
    """The same picture, smaller and softer."""
    return picture(stage, view, look, size, seed, samples=3)


def trace(stage: Stage, view: View, look: Look, size: tuple[int, int], seed: int, samples: int) -> Floats:
    """Before denoising, (height, width, 3, 4): each pixel's light, surface colour and normal.

    The fourth number beside the normal is the share of the pixel that is water.
    """
    if not 1 <= samples <= 4096:
        raise PartiError(f"A picture takes 1 to 4096 samples a pixel, not {samples}.")
    frame, setting = view.frame(size), arrange(stage, look)
    exposed = np.empty((size[1], size[0], 3, 4), np.float32)
    bands = np.split(np.arange(size[1], dtype=np.int64), range(_BAND, size[1], _BAND))
    steps = min(size[0] * size[1] * samples // _PATHS_IN_A_STEP + 1, len(bands))
    for step in track(range(steps), "Tracing", steps):
        waiting = iter(bands[step::steps])

        def work(*_: int) -> None:
            for rows in waiting:  # noqa: B023 (`share_out` returns before the next step)
                expose(stage.geometry, setting, new_stack(), frame, rows, samples, seed % 2**63, exposed)

        share_out(work, len(bands) // steps, 1)
    return exposed
