"""The user's limits, such as `steel < 40`."""

import difflib
import operator
import re
import unicodedata
from collections.abc import Mapping, Sequence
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


def parse_limit(text: str, units: Mapping[str, str], words: Mapping[str, Sequence[Value]]) -> Limit:
    """Read a limit on one of the names in `units`, in any letter case. `words` has the choices of some."""
    if (match := _FORM.fullmatch(text)) is None:
        raise PartiError(f"The limit '{text}' should be a name, a sign and a value, such as 'steel < 40'.")
    spellings = {_plain(name): name for name in units}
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
    name = spellings[wanted]
    if name not in words:
        return Limit(name, sign, _number(written, name, units[name]))
    for word in words[name]:
        if sign == "=" and _plain(str(word).removesuffix(".0")) == _plain(written):
            return Limit(name, sign, word)
    raise PartiError(f"{name} can only be set, with =, to one of: {', '.join(map(str, words[name][:20]))}.")


def _number(written: str, name: str, unit: str) -> float:
    if fraction := re.fullmatch(r"(\d{1,9})\s*/\s*([1-9]\d{0,8})", written):  # as deflections are written
        return int(fraction[1]) / int(fraction[2])
    if "," in written and numbers.is_ambiguous(written):
        raise PartiError(
            f"'{written}' could be a decimal or a number of thousands. Write it without the comma."
        )
    quantity = numbers.quantity(unicodedata.normalize("NFKC", written), ".")  # m² is m2
    if quantity is None:
        raise PartiError(f"The limit on {name} needs a number, not '{written}'.")
    factor = numbers.conversion(quantity[1], unicodedata.normalize("NFKC", unit)) if quantity[1] else 1.0
    if factor is None:
        raise PartiError(
            f"{name} is {f'in {unit}' if unit else 'a plain number'}, so '{written}' cannot limit it."
        )
    return quantity[0] * factor


def _plain(name: str) -> str:
    return name.strip().casefold().replace("_", " ")
