"""Trusses as JSON: `joint`, `force` and `member` lists, in any consistent units."""

import json
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from parti.errors import PartiError
from parti.frames.truss import Truss, check_size

VERSION = 1
MAX_BYTES = 300_000_000
_SUPPORTS = {"NO": (False, False, False), "PIN": (True, True, True)} | {
    "ROLLER_" + "".join(axes): ("X" in axes, "Y" in axes, "Z" in axes)
    for count in (1, 2)
    for axes in combinations("XYZ", count)
}
_FORMS = {
    "joint": '[[x, y, z], "NO"]',
    "member": "[[joint, joint], [area, Young's modulus, density]]",
    "force": "[joint, [x, y, z]]",
}


def read_json(path: Path) -> Any:
    """A parsed JSON file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise PartiError(f"{path.name}: the file is over the limit of {MAX_BYTES // 1_000_000} MB.")
        # Unlike orjson, this reads NaN, so that the checks can name the joint or bar that has it.
        return json.loads(path.read_bytes(), parse_int=_whole_number)
    except OSError as error:
        raise PartiError(f"{path}: {error.strerror or error}.") from error
    except (ValueError, RecursionError) as error:
        raise PartiError(f"{path.name}: the file is not valid JSON ({error}).") from error


def truss_from_data(data: Any) -> Truss:
    """The truss in parsed JSON. Results that it holds are ignored, and weight is not applied as a load.

    A truss with two coordinates a joint lies in the x-y plane and is held in z.
    """
    if not isinstance(data, dict):
        raise PartiError('A frame is a JSON object with the lists "joint", "member" and "force".')
    if data.get("version", VERSION) != VERSION:
        raise PartiError(f"The frame has format version {data['version']}; this Parti reads {VERSION}.")
    lists: dict[str, Any] = {"force": []} | data
    for key, form in _FORMS.items():
        if not isinstance(lists.get(key), list):
            raise PartiError(f'The frame needs a list "{key}" with entries like {form}.')
    check_size(len(lists["joint"]), len(lists["member"]))
    joints, held, axes = _joints(lists["joint"])
    ends, sections = [], []
    for bar, entry in enumerate(lists["member"]):
        match entry:
            case [[start, end], section] if _is_index(start) and _is_index(end) and _is_vector(section):
                ends.append((start, end))
                sections.append(section[:2])
            case _:
                raise _malformed("Bar", bar, entry, "member")
    loads = np.zeros((len(joints), 3))
    for number, entry in enumerate(lists["force"]):
        match entry:
            case [joint, load] if _is_index(joint) and _is_vector(load):
                if not 0 <= joint < len(joints):
                    raise PartiError(
                        f"Force {number} is on joint {joint}, but joints are numbered 0 to {len(joints) - 1}."
                    )
                if len(load) < axes or any(load[axes:]):
                    raise PartiError(f"Force {number} has {len(load)} components, but joints have {axes}.")
                loads[int(joint), : len(load)] += load
            case _:
                raise _malformed("Force", number, entry, "force")
    areas, moduli = np.array(sections, np.float64).T
    return Truss(joints, np.array(ends, np.int64), held, loads, areas, moduli)


def truss_to_data(truss: Truss, density: float) -> dict[str, Any]:
    """What `truss_from_data` reads back."""
    names = {held: name for name, held in _SUPPORTS.items()}
    joints = zip(truss.joints.tolist(), truss.held.tolist(), strict=True)
    members = zip(truss.ends.tolist(), truss.areas.tolist(), truss.moduli.tolist(), strict=True)
    return {
        "version": VERSION,
        "joint": [[position, names[tuple(held)]] for position, held in joints],
        "force": [[joint, load] for joint, load in enumerate(truss.loads.tolist()) if any(load)],
        "member": [[ends, [area, modulus, density]] for ends, area, modulus in members],
    }


def _joints(entries: list[Any]) -> tuple[Any, Any, int]:
    positions: list[list[float]] = []
    supports = []
    for joint, entry in enumerate(entries):
        match entry:
            case [position, str(support)] if _is_vector(position):
                if (name := support.strip().upper()) not in _SUPPORTS:
                    known = ", ".join(_SUPPORTS)
                    raise PartiError(f"Joint {joint} has the support {support[:40]!r}. Use one of {known}.")
                if positions and len(position) != len(positions[0]):
                    raise PartiError(
                        f"Joint {joint} has {len(position)} coordinates, but joint 0 has {len(positions[0])}."
                    )
                positions.append(position)
                supports.append(_SUPPORTS[name])
            case _:
                raise _malformed("Joint", joint, entry, "joint")
    axes = len(positions[0])
    joints, held = np.zeros((len(positions), 3)), np.array(supports)
    joints[:, :axes] = positions
    held[:, axes:] = held[:, :axes].any()  # with no support in its plane, it has none at all
    return joints, held, axes


def _whole_number(digits: str) -> float:
    """Too many digits for NumPy make a float, which the checks refuse by name."""
    return int(digits) if len(digits) < 16 else float(digits)


def _is_index(value: object) -> bool:
    return isinstance(value, int | float) and type(value) is not bool and value % 1 == 0 and abs(value) < 1e15


def _is_vector(value: object) -> bool:
    return isinstance(value, list) and 2 <= len(value) <= 3 and set(map(type, value)) <= {int, float}


def _malformed(kind: str, number: int, entry: object, key: str) -> PartiError:
    return PartiError(f"{kind} {number} is {str(entry)[:80]}. It should be like {_FORMS[key]}.")
