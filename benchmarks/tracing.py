"""The path tracer beside Mitsuba 3 on one garden, and what each kind of picture costs.

Both trace the same matt grey model under the same sun and sky, so that they converge to the same picture.
"""

import time
from dataclasses import replace

import mitsuba as mi
import numpy as np

from benchmarks.common import show
from parti.gardens.generator import garden_of
from parti.geometry.scene import Instances
from parti.render import tracing
from parti.render.tracing.pictures import trace

SIZE, SAMPLES, GREY, SUN = (300, 200), 4, 0.4, (-0.48, -0.64, 0.6)
GARDEN = {"category": "ting_hexagonal", "season": "summer", "light": "noon", "weather": "clear"}


def timed(work):
    """The result, the CPU time summed over threads, and the wall time."""
    cpu, wall = time.process_time(), time.perf_counter()
    return work(), time.process_time() - cpu, time.perf_counter() - wall


def mitsuba_scene(scene, view):
    grey = mi.load_dict({"type": "twosided", "side": {"type": "diffuse", "reflectance": GREY}})
    shapes, prototypes = {}, {}
    for group in [Instances(tuple(scene.meshes), np.eye(4)[None]), *scene.instances]:
        if group.parts not in prototypes:
            parts = {
                f"part{n}": mitsuba_mesh(part, grey) for n, part in enumerate(group.parts) if len(part.faces)
            }
            prototypes[group.parts] = mi.load_dict({"type": "shapegroup", **parts})
            shapes[f"group{len(shapes)}"] = prototypes[group.parts]
        for transform in group.transforms:
            placed = {"shapes": prototypes[group.parts], "to_world": mi.ScalarTransform4f(transform)}
            shapes[f"copy{len(shapes)}"] = {"type": "instance", **placed}
    sensor = {
        "type": "perspective",
        "fov": view.field,
        "to_world": mi.ScalarTransform4f().look_at(view.eye, view.target, (0, 0, 1)),
        "film": {"type": "hdrfilm", "width": SIZE[0], "height": SIZE[1], "filter": {"type": "box"}},
        "sampler": {"type": "multijitter", "sample_count": SAMPLES},
    }
    sun = {"type": "directional", "direction": [-part for part in SUN], "irradiance": 2 * np.pi}
    return mi.load_dict(
        {"type": "scene", "sensor": sensor, "sky": {"type": "constant"}, "sun": sun, **shapes}
    )


def mitsuba_mesh(part, surface):
    properties = mi.Properties()
    properties["bsdf"] = surface
    smooth = part.normals is not None
    mesh = mi.Mesh("part", len(part.vertices), len(part.faces), properties, has_vertex_normals=smooth)
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"] = part.vertices.astype(np.float32).ravel()
    buffers["faces"] = part.faces.astype(np.uint32).ravel()
    if smooth:
        buffers["vertex_normals"] = part.normals.astype(np.float32).ravel()
    buffers.update()
    return mesh


def mitsuba_tracer(scene, roulette):
    paths = mi.load_dict({"type": "path", "max_depth": 13, "rr_depth": roulette})
    return lambda seed: np.array(mi.render(scene, integrator=paths, seed=seed))[..., 1]


def measured(name, tracer):
    """The error is that of one picture, found from two seeds."""
    (first, second), cpu, _ = timed(lambda: (tracer(1), tracer(2)))
    error = np.sqrt(np.mean((first - second) ** 2) / 2)
    return [name, (first + second).mean() / 2, 1e6 * cpu / (2 * SAMPLES * first.size), error]


def beside_mitsuba(garden):
    mi.set_variant("scalar_rgb")
    view, stage = replace(garden.plan.view, upright=False), garden.stage.uncoloured()
    greys = dict.fromkeys(stage.materials, tracing.Material((GREY,) * 3))
    look, theirs = (
        tracing.Look(greys, tracing.Sky(SUN, sun=(2, 2, 2), sun_spread=0)),
        mitsuba_scene(garden.scene, view),
    )
    trace(stage, view, look, (1, 1), 0, 1)
    rows = [measured("Parti", lambda seed: trace(stage, view, look, SIZE, seed, SAMPLES)[:, :, 0, 1])]
    rows += [measured(f"Mitsuba 3, `rr_depth` {depth}", mitsuba_tracer(theirs, depth)) for depth in (1, 2)]
    rows = [[*row, row[2] * row[3] ** 2 / (rows[0][2] * rows[0][3] ** 2)] for row in rows]
    show(
        "Beside Mitsuba", ["Tracer", "Mean light", "CPU-µs a path", "Error", "Time for an equal error"], rows
    )


def main():
    small = garden_of(GARDEN | {"category": "ting_round", "season": "winter"}, 2)
    tracing.ink_drawing(small.stage, small.plan.view, (8, 8))  # loads the kernels
    garden, *building = timed(lambda: garden_of(GARDEN, 1))
    stage, view, look = garden.stage, garden.plan.view, garden.look
    jobs = {
        "Picture, 1024 × 682": lambda: tracing.picture(stage, view, look),
        "Preview, 512 × 341": lambda: tracing.preview(stage, view, look),
        "Ink drawing, 1024 × 682": lambda: tracing.ink_drawing(stage, view, look=look),
        "Depth, line and label maps": lambda: tracing.maps(stage, view, (1024, 682)).line_picture(),
    }
    rows = [["Building the garden", *building], *([name, *timed(job)[1:]] for name, job in jobs.items())]
    show("One garden", ["Step", "CPU-s", "Seconds"], rows)
    beside_mitsuba(garden)


if __name__ == "__main__":
    main()
