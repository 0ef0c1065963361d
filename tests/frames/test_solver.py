import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

from parti.errors import PartiError
from parti.frames import solver
from parti.frames.generator import FrameGenerator, structure_of
from parti.frames.solver import MechanismError
from parti.frames.truss import Truss
from parti.frames.truss_json import truss_from_data, truss_to_data

seeds = st.integers(0, 10_000)


@pytest.fixture(scope="module", params=[False, True], ids=["sparse", "dense if small"])
def solve(request):
    return partial(solver.solve, once=request.param)


def truss(joints, ends, pins, load_at, load=(0, 0, -1), areas=None, planar=False):
    joints, ends = np.array(joints, float), np.array(ends)
    held, loads = np.zeros(joints.shape, bool), np.zeros(joints.shape)
    held[pins], loads[load_at] = True, load
    held[:, 1] |= planar
    areas = np.ones(len(ends)) if areas is None else np.array(areas, float)
    return Truss(joints, ends, held, loads, areas, np.ones(len(ends)))


def tripod(rise, areas=None):
    return truss([[1, 0, 0], [-0.5, 0.75**0.5, 0], [-0.5, -(0.75**0.5), 0], [0, 0, rise]],
                 [[0, 3], [1, 3], [2, 3]], [0, 1, 2], 3, areas=areas)  # fmt: skip


def cantilever(bays):
    joints = [[bay, 0, z] for bay in range(bays + 1) for z in (0, 1)]
    ends = [[2 * bay + a, 2 * bay + b] for bay in range(bays) for a, b in ((0, 2), (1, 3), (1, 2), (2, 3))]
    return truss(joints, ends, [0, 1], 2 * bays, planar=True)


def random_truss(seed, count=30):
    rng = np.random.default_rng(seed)
    joints = rng.uniform(0, 10, (count, 3))
    cells = Delaunay(joints).simplices
    pairs = np.sort(cells[:, [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]].reshape(-1, 2))
    ends = np.unique(pairs, axis=0).astype(np.int64)
    held = rng.random((count, 3)) < 0.05
    held[:3] = True
    sections = rng.uniform(1, 20, (2, len(ends)))
    return Truss(joints, ends, held, rng.normal(size=(count, 3)), *sections)


def compatibility(model):
    vectors = model.joints[model.ends[:, 1]] - model.joints[model.ends[:, 0]]
    lengths, bars = np.linalg.norm(vectors, axis=1), np.arange(len(vectors))
    matrix = np.zeros((len(bars), *model.joints.shape))
    matrix[bars, model.ends[:, 1]] = vectors / lengths[:, None]
    matrix[bars, model.ends[:, 0]] = -vectors / lengths[:, None]
    return matrix[:, ~model.held], lengths


def close(ours, theirs, tolerance=1e-8):
    return np.abs(np.subtract(ours, theirs)).max() <= tolerance * np.abs(theirs).max()


def test_every_published_truss_matches(data, parti):
    paths = sorted((data / "trusses").glob("*.json"))
    assert len(paths) == 7
    for path in paths:
        model, result = json.loads(path.read_text()), parti("frames", "solve", path, "--json")
        moves, forces = np.zeros((len(model["joint"]), 3)), np.zeros(len(model["member"]))
        for joint, move in model["displace"]:
            moves[joint, : len(move)] = move
        for bar, force in model["internal"]:
            forces[bar] = force
        assert list(result) == ["displacements", "forces"]
        assert close(result["displacements"], moves, 1e-9), path.name
        assert close(result["forces"], forces, 1e-9), path.name
        sparse = solver.solve(truss_from_data(model))
        assert close(sparse.displacements, moves, 1e-9), path.name
        assert close(sparse.forces, forces, 1e-9), path.name


@pytest.mark.parametrize("seed", range(6))
def test_random_frames_match_pynite(seed):
    from Pynite import FEModel3D

    small = {"cells_x": 4, "cells_y": 4}
    form = FrameGenerator().sample(np.random.default_rng(seed), small, "")
    model, peer = structure_of(form).truss if seed % 2 else random_truss(seed), FEModel3D()
    for joint, position in enumerate(model.joints):
        peer.add_node(f"J{joint}", *position)
        peer.def_support(f"J{joint}", *model.held[joint].tolist(), True, True, True)
        for axis, load in zip(("FX", "FY", "FZ"), model.loads[joint], strict=True):
            peer.add_node_load(f"J{joint}", axis, load)
    for bar, (start, end) in enumerate(model.ends):
        peer.add_material(f"S{bar}", model.moduli[bar], 1, 0.3, 0)
        peer.add_section(f"A{bar}", model.areas[bar], 1e-6, 1e-6, 1e-6)
        peer.add_member(f"B{bar}", f"J{start}", f"J{end}", f"S{bar}", f"A{bar}")
        peer.def_releases(f"B{bar}", Ryi=True, Rzi=True, Ryj=True, Rzj=True)
    peer.analyze_linear(check_stability=False)
    ours = solver.solve(model)
    moves = [[node.DX["Combo 1"], node.DY["Combo 1"], node.DZ["Combo 1"]] for node in peer.nodes.values()]
    assert close(ours.displacements, moves)
    assert close(ours.forces, [-member.axial(0) for member in peer.members.values()])


@given(seeds, st.integers(5, 120))
def test_any_layout_matches_a_dense_solve(solve, seed, count):
    model = random_truss(seed, count)
    matrix, lengths = compatibility(model)
    stiffness = model.areas * model.moduli / lengths
    moves = np.linalg.solve(matrix.T @ (stiffness[:, None] * matrix), model.loads[~model.held])
    ours = solve(model)
    assert close(ours.displacements[~model.held], moves, 1e-6)
    assert close(matrix.T @ ours.forces, model.loads[~model.held])
    assert not ours.displacements[model.held].any()


def test_a_hub_and_separate_pieces(solve):
    turns = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    joints = [*np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]), (0, 0, 1)]
    cone = truss(joints, [[spoke, 300] for spoke in range(300)], slice(300), 300)
    assert solve(cone).forces == pytest.approx(-(2**0.5) / 300)
    one, shifts = tripod(1), np.arange(40)[:, None, None]
    many = truss(np.vstack(one.joints + 5 * shifts), np.vstack(one.ends + 4 * shifts),
                 np.arange(160) % 4 < 3, slice(3, None, 4))  # fmt: skip
    assert solve(many).forces == pytest.approx(-(2**0.5) / 3)


@given(seeds, st.floats(0.3, 0.7), st.integers(0, 10))
def test_the_verdict_agrees_with_the_rank_of_the_geometry(solve, seed, share, decades):
    model, rng = random_truss(seed, 20), np.random.default_rng(seed)
    kept = rng.random(len(model.ends)) < share + 0.2
    kept[np.unique(model.ends.ravel(), return_index=True)[1] // 2] = True
    areas = 10 ** rng.uniform(0, decades, kept.sum())
    model = replace(model, ends=model.ends[kept], areas=areas, moduli=model.moduli[kept])
    matrix = compatibility(model)[0]
    if np.linalg.matrix_rank(matrix) == matrix.shape[1]:
        assert close(matrix.T @ solve(model).forces, model.loads[~model.held])
        return
    with pytest.raises(MechanismError) as caught:
        solve(model)
    motions = np.zeros((*model.joints.shape, matrix.shape[1] - np.linalg.matrix_rank(matrix)))
    motions[~model.held] = np.linalg.svd(matrix)[2][-motions.shape[2] :].T
    assert np.linalg.norm(np.array(caught.value.direction) @ motions[caught.value.joint]) > 0.05


@pytest.mark.parametrize("rise", [0, 1e-14, 1e-9, 1e-6])
@pytest.mark.parametrize("scale", [1e-6, 1, 1e9])
def test_a_flat_joint_is_a_mechanism_however_it_is_turned_scaled_or_loaded(solve, rise, scale):
    flat = tripod(rise, [1, 1e7, 1e-3])
    with pytest.raises(MechanismError, match=r"joint 3 at .* direction z without"):
        solve(replace(flat, joints=flat.joints * scale, loads=0 * flat.loads))
    turn = Rotation.from_euler("xy", [0.4, 0.3])
    with pytest.raises(MechanismError, match="mostly z") as caught:
        solve(replace(flat, joints=(turn.apply(flat.joints) + 1000) * scale))
    assert caught.value.direction == pytest.approx(turn.apply([0, 0, 1]), abs=0.01)


@pytest.mark.parametrize("rise", [1e-4, 1e-2, 1])
@pytest.mark.parametrize("contrast", [1, 1e6])
def test_a_shallow_tripod_is_solved(solve, rise, contrast):
    shallow, turn = tripod(rise, [1, contrast, 1]), Rotation.from_euler("xy", [0.4, 0.3])
    turned = replace(shallow, joints=turn.apply(shallow.joints), loads=turn.apply(shallow.loads))
    assert solve(turned).forces == pytest.approx(-np.hypot(1, rise) / rise / 3, rel=1e-8)


@pytest.mark.parametrize("scale", [1e-20, 1, 1e15])
def test_stiffnesses_twelve_decades_apart(solve, scale):
    assert solve(tripod(1, scale * np.array([1, 1e12, 1e3]))).forces == pytest.approx(-(2**0.5) / 3, rel=1e-9)


def test_hopeless_stiffnesses_are_named_and_not_called_a_mechanism(solve):
    with pytest.raises(PartiError, match=r"bar 1 is 1e\+25 times as stiff as bar 0"):
        solve(tripod(1, [1, 1e25, 1]))


@pytest.mark.parametrize("bays", [10, 3000])
def test_a_slender_cantilever_stands_until_one_bar_goes(solve, bays):
    model = cantilever(bays)
    arms = np.arange(bays, 0, -1)
    exact = np.column_stack([-arms, arms - 1, np.full(bays, 2**0.5), -1.0 * (arms > 1)]).ravel()
    solution = solve(model)
    assert close(solution.forces, exact)
    lengths = np.tile([1, 1, 2**0.5, 1], bays)
    assert solution.displacements[-2, 2] == pytest.approx(-(exact**2 @ lengths), rel=1e-8)
    kept = np.arange(4 * bays) != 4 * (bays // 2) + 2
    with pytest.raises(MechanismError, match="direction z"):
        solve(replace(model, ends=model.ends[kept], areas=model.areas[kept], moduli=model.moduli[kept]))


@pytest.mark.parametrize("cells", [10, 40])
def test_a_grid_on_rollers_slides(cells):
    model = structure_of({"cells_x": cells, "cells_y": cells, "width": cells, "length": cells}).truss
    held = np.ones_like(model.held) * [False, True, True]
    with pytest.raises(MechanismError, match="direction x"):
        solver.solve(replace(model, held=held))


def changed(key, place, value):
    def change(model):
        model[key][place : place + 1] = [value]

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (changed("joint", 3, [[1, 0, 0], "NO"]), "Bar 0, from joint 0 to joint 3, has zero length"),
        (changed("member", 3, [[2, 2], [1, 1, 1]]), "Bar 3, from joint 2 to joint 2, has zero length"),
        (changed("joint", 4, [[7, 8, 9], "NO"]), "Joint 4 at (7, 8, 9) is loose"),
        (changed("joint", 3, [[0, 0, 1e200], "NO"]), "Joint 3 has the position"),
        (changed("joint", 3, [[0, 0, np.nan], "NO"]), "Joint 3 has the position (0, 0, nan)"),
        (changed("force", 0, [3, [0, 0, 10**400]]), "Joint 3 has the load (0, 0, inf)"),
        (changed("member", 2, [[2, 3], [np.nan, 1, 1]]), "Bar 2 has an area of nan"),
        (changed("member", 2, [[2, np.inf], [1, 1, 1]]), "Bar 2 is"),
        (
            lambda model: model.update(joint=[[[1e-160 * x for x in at], s] for at, s in model["joint"]]),
            "Lengths must be above 1e-30",
        ),
        (changed("joint", 1, [[0, 0], "PIN"]), "Joint 1 has 2 coordinates"),
        (changed("joint", 1, [[0, 0, None], "PIN"]), "Joint 1 is"),
        (changed("joint", 1, [[0, 1, 0], "FIXED"]), "Joint 1 has the support 'FIXED'"),
        (changed("member", 1, [[1, 9], [1, 1, 1]]), "Bar 1 joins joints 1 and 9"),
        (changed("member", 1, [[1, -1], [1, 1, 1]]), "Bar 1 joins joints 1 and -1"),
        (changed("member", 1, [[1, 2.5], [1, 1, 1]]), "Bar 1 is"),
        (changed("member", 2, [[2, 3], [0, 1, 1]]), "Bar 2 has an area of 0"),
        (changed("member", 2, [[2, 3], [1, -5, 1]]), "Bar 2 has a Young's modulus of -5"),
        (changed("force", 0, [4, [0, 0, 1]]), "Force 0 is on joint 4"),
        (changed("force", 0, [3, [0, 1]]), "Force 0 has 2 components"),
        (lambda model: model.update(joint=[[at, "NO"] for at, _ in model["joint"]]), "no supports"),
        (lambda model: model.update(member=[]), "no bars"),
        (lambda model: model.pop("joint"), 'needs a list "joint"'),
        (lambda model: model.update(version=2), "format version 2"),
        (changed("member", 2, [[2, 0], [1, 1, 1]]), "mechanism: joint 3"),
    ],
)
def test_bad_models_are_named(parti, tmp_path, change, message):
    model, path = truss_to_data(tripod(1), 1), tmp_path / "bad.json"
    change(model)
    path.write_text(json.dumps(model))
    result = parti("frames", "solve", path, "--json", status=1)
    assert message in result.stderr
    assert "bad.json" in result.stderr
    assert not result.stdout


def test_duplicate_bars_are_named_and_share_the_force(parti, tmp_path):
    model, path = truss_to_data(tripod(1, [1e3] * 3), 1), tmp_path / "twice.json"
    model["member"].append([[3, 1], [1e3, 1, 1]])
    path.write_text(json.dumps(model), "utf-8-sig")
    assert "Bar 3 is a duplicate of bar 1" in parti("frames", "solve", path).stderr
    forces = parti("frames", "solve", path, "--json")["forces"]
    assert forces == pytest.approx(-(2**0.5) / 3 * np.array([1, 0.5, 1, 0.5]))


def test_a_planar_truss_on_a_roller_with_two_loads_on_a_joint_numbered_as_a_float(parti, tmp_path):
    model = {
        "joint": [[[0, 0], "PIN"], [[4, 0], "ROLLER_Y"], [[2, 1.5], "NO"]],
        "force": [[2.0, [0, -4]], [2, [0, -2]]],
        "member": [[ends, [1, 1000, 1]] for ends in ([0, 1], [1, 2], [0, 2])],
    }
    (tmp_path / "a.json").write_text(json.dumps(model))
    result = parti("frames", "solve", tmp_path / "a.json", "--json")
    assert result["forces"] == pytest.approx([4, -5, -5])
    assert result["displacements"][2] == pytest.approx([0.008, -0.0315, 0])
