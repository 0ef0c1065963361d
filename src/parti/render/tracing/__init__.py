"""The path tracer: a scene as it is seen from a place in it, under a sky."""

from parti.render.tracing.ink import ink_drawing
from parti.render.tracing.look import Film, Look, Material, Sky
from parti.render.tracing.pictures import picture, preview
from parti.render.tracing.stage import Stage
from parti.render.tracing.survey import Maps, label_colour, maps
from parti.render.tracing.view import View

__all__ = [
    "Film",
    "Look",
    "Maps",
    "Material",
    "Sky",
    "Stage",
    "View",
    "ink_drawing",
    "label_colour",
    "maps",
    "picture",
    "preview",
]
