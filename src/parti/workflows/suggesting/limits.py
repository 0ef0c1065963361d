"""The user's limits, such as `steel < 40`."""

import difflib
import operator
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from parti.errors import PartiError
from parti.formats import numbers
from parti.study.generator import Value

_FORM = re.compile(r"(?P<name>[^<>=≤≥]+)(?P<sign><=|>=|==|[<>=≤≥])(?P<bound>[^<>=≤≥]+)")
_SPELLINGS = {"==": "=", "≤": "<=", "≥": ">="}
_HOLDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Limit:
    """A bound on a parameter or measure, or a value that a parameter must keep."""

    name: str
    sign: str
    bound: Value

    def excess(self, values: Mapping[str, Value]) -> float:
        """0 if the limit is met; otherwise how far off the value is, relative to the bound."""
        value = values.get(self.name)
        if self.sign == "=" or value is None or isinstance(value, str) or isinstance(self.bound, str):
            return float(value != self.bound)
        return (
            0.0
            if _HOLDS[self.sign](value, self.bound)
            else 1e-9 + abs(value - self.bound) / (abs(self.bound) or 1)
        )

    def __str__(self) -> str:
        return f"{self.name} {self.sign} {self.bound if isinstance(self.bound, str) else f'{self.bound:g}'}"


def parse_limit(text: str, names: Collection[str]) -> Limit:
    """Read a limit on one of `names`, which may be typed in any letter case and with spaces for `_`."""
    if (match := _FORM.fullmatch(text)) is None:
        raise PartiError(f"The limit '{text}' should be a name, a sign and a value, such as 'steel < 40'.")
    spellings = {_plain(name): name for name in names}
    wanted, sign, written = (
        _plain(match["name"]),
        _SPELLINGS.get(match["sign"], match["sign"]),
        match["bound"].strip(),
    )
    if wanted not in spellings:
        close = [name for name in spellings if wanted in name] or difflib.get_close_matches(wanted, spellings)
        choices = ", ".join(spellings[name] for name in close or spellings)
        raise PartiError(
            f"There is no parameter or measure '{match['name'].strip()}' to limit. Try: {choices}."
        )
    if "," in written and numbers.is_ambiguous(written):
        raise PartiError(
            f"'{written}' could be a decimal or a number of thousands. Write it without the comma."
        )
    quantity = numbers.quantity(written, ".")
    if quantity is None and sign != "=":
        raise PartiError(f"The limit '{text}' needs a number after '{sign}'.")
    return Limit(spellings[wanted], sign, written if quantity is None else quantity[0])


def _plain(name: str) -> str:
    return name.strip().casefold().replace("_", " ")
