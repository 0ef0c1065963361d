"""What the tracer needs beside geometry: materials, a sky and a film. Colours are amounts of light."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from parti.render.tracing.lanes import Floats
from parti.render.tracing.view import Point

Rgb = tuple[float, float, float]
BLACK: Rgb = (0.0, 0.0, 0.0)
WHITE: Rgb = (1.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Material:
    """A mesh's own colours replace `colour`. Lengths are in metres."""

    colour: Rgb = (0.6, 0.6, 0.6)
    texture: Floats | None = None  # as from `textures.texture`; projected along the nearest axis
    texture_size: float = 1.0
    relief: float = 0.0  # the height of a texture height of 1, or the slope of ripples
    stain: Rgb = WHITE  # a factor on the colour, in patches
    stain_cover: float = 0.0  # about the share of the surface that they take
    stain_size: float = 8.0  # after which they repeat
    streaks: float = 1.0  # how many times taller than wide they are
    damp: float = 0.0  # the height above the water up to which they thicken
    drips: float = 0.0  # how far below a coping or a sill they run down a wall
    moss: float = 0.0  # about the share of its upward faces that is overgrown
    gloss: float = 0.0  # 1 reflects as varnish does, 4% head on
    roughness: float = 0.3
    translucency: Rgb = BLACK  # light let through, as a factor on the colour
    glow: Rgb = BLACK
    lamp: Rgb = BLACK  # the light that each mesh or copy sheds, as it arrives a metre away
    clarity: float = 0.0  # above 0 it is water, and one sees about this far into it


@dataclass(frozen=True)
class Sky:
    """The light and the air."""

    sun_direction: Point = (0.0, 0.0, 1.0)
    sun: Rgb = BLACK  # what a white surface facing it gives back
    sun_spread: float = 0.012  # radians
    zenith: Rgb = WHITE
    horizon: Rgb = WHITE
    glow: Rgb = BLACK  # added low in the sky, round `disc_direction`
    disc_direction: Point = (0.0, 0.0, 1.0)
    disc: Rgb = BLACK  # the sun or moon as it is seen
    cloud_cover: float = 0.0
    cloud_shift: float = 0.0  # 0 to 1: which clouds
    cloud: Rgb = WHITE
    cloud_shade: Rgb = WHITE
    skylight: Rgb = WHITE  # a factor on the sky where it lights things, rather than is seen
    fill: Rgb = BLACK  # added to bounced light, to open the deepest shade
    haze: float = 0.0  # the share of light lost in a metre, at the water's level
    haze_height: float = 40.0  # in which it thins to 1/e
    haze_start: float = 0.0  # the air is clear up to this far from the eye
    haze_colour: Rgb = WHITE
    mist: float = 0.0  # like `haze`, but in wisps a metre or two above the water
    shafts: float = 0.0  # how strongly sunbeams show in the haze
    snow: float = 0.0  # 0 to 1, on whatever faces the open sky
    rain: float = 0.0  # likewise


@dataclass(frozen=True)
class Film:
    """How light becomes pixels."""

    exposure: float = 1.0  # 1 prints a white wall in the picture's brighter light as nearly white
    saturation: float = 1.0
    bloom: float = 0.04


@dataclass(frozen=True, eq=False)
class Look:
    """A material that is not named is plain and matt."""

    materials: Mapping[str, Material] = field(default_factory=dict)
    sky: Sky = field(default_factory=Sky)
    film: Film = field(default_factory=Film)
    lamps: tuple[tuple[Point, Rgb], ...] = ()  # unseen ones, beside those that materials make
