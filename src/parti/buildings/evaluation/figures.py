"""Every figure of a sample or a real building, window by window."""

from parti.buildings.evaluation.blending import blending
from parti.buildings.evaluation.soundness import soundness
from parti.buildings.evaluation.windows import windows
from parti.buildings.floors import find_floors
from parti.buildings.measures import measure_space, with_structure
from parti.buildings.volume import Volume


def figures(volume: Volume) -> dict[str, float]:
    """The measures of space, soundness and the label analysis. `storeys` counts those with enclosed room."""
    labelled = with_structure(volume)
    floors = find_floors(labelled)
    return measure_space(labelled, floors) | soundness(labelled, floors) | blending(volume)


def window_figures(volume: Volume) -> list[dict[str, float]]:
    """The figures of each of its windows."""
    return [figures(window) for window in windows(volume)]
