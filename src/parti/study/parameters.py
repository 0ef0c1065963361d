"""Checking the values that a user gives to a generator's parameters."""

import math
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from parti.errors import PartiError
from parti.study.generator import Parameter, Parameters, Value


def checked_values(
    values: Mapping[str, Value], parameters: Sequence[Parameter], generator: str
) -> Parameters:
    """The same values with their proper types. Numbers may be given as text."""
    by_name = {parameter.name: parameter for parameter in parameters}
    for name in values.keys() - by_name.keys():
        close = " or ".join(get_close_matches(name.lower(), by_name, 2))
        advice = f"Did you mean {close}?" if close else f"`parti {generator} parameters` lists them."
        raise PartiError(f"{generator.capitalize()} have no parameter {name!r}. {advice}")
    return {name: _checked(by_name[name], value) for name, value in values.items()}


def _checked(parameter: Parameter, value: Value) -> Value:
    name = parameter.name
    if parameter.choices:
        if (word := str(value).strip().lower()) not in parameter.choices:
            raise PartiError(f"{name} must be one of {', '.join(parameter.choices)}, not {value!r}.")
        return word
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not parameter.low <= number <= parameter.high or (parameter.step == 1 and number % 1):
        kind = "a whole number" if parameter.step == 1 else "a number"
        limits = f"{parameter.low:g} to {parameter.high:g} {parameter.unit}".strip()
        raise PartiError(f"{name} must be {kind} from {limits}, not {value}.")
    return int(number) if parameter.step == 1 else number
