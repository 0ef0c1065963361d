"""The clean-up after sampling."""

from parti.buildings.massing.massing import Massing
from parti.buildings.volume import Labels, Mask


def mended(labels: Labels, massing: Massing, kept: Mask | None = None) -> Labels:
    return labels
