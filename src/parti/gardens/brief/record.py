"""What a brief asks for, as plain data. Every string but `text` and `warnings` is a vocabulary id."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from parti.errors import PartiError

FORMAT_VERSION = 1
MAX_CHARACTERS = 2000
AMBIGUOUS = "ambiguous"
OFF_DOMAIN = "off-domain"
BUILDING = "building"  # the brief's subject, in a relation
SECOND = "second"  # the second building, in a relation
EMPHASES = ("form", "balanced", "setting")


def checked_text(text: str) -> str:
    """The text of a brief, unless it is empty or too long."""
    if len(text) > MAX_CHARACTERS:
        raise PartiError(f"The brief has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    if not text.strip():
        raise PartiError('The brief is empty. Try "a hexagonal pavilion beside a lotus pond".')
    return text.encode(errors="replace").decode()  # a terminal in another encoding leaves lone surrogates


def check_version(plain: Mapping[str, Any]) -> None:
    if plain.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise PartiError(f"This brief has format {plain['version']}. Update Parti to open it.")


@dataclass(frozen=True)
class Relation:
    """Where one thing stands: ("building", "beside", "pond"), or ("bamboo", "behind", "building")."""

    subject: str
    relation: str
    object: str


@dataclass(frozen=True)
class Brief:
    """What the text does not state is None or empty."""

    text: str = ""
    category: str = AMBIGUOUS  # a category, AMBIGUOUS or OFF_DOMAIN
    candidates: tuple[str, ...] = ()  # if ambiguous: the categories that fit, likeliest first
    landmark: str | None = None  # the famous building that the text names
    modifiers: tuple[str, ...] = ()
    bays: int | None = None
    storeys: int | None = None
    sides: int | None = None
    corner: str | None = None
    second: str | None = None  # the category of a second building
    wanted: tuple[str, ...] = ()  # elements, in the order of the text
    unwanted: tuple[str, ...] = ()  # elements, and any modifier, season, light or weather ruled out
    relations: tuple[Relation, ...] = ()
    composition: tuple[str, ...] = ()
    season: str | None = None
    light: str | None = None
    weather: str | None = None
    viewpoint: str | None = None
    emphasis: str = "balanced"  # one of EMPHASES
    warnings: tuple[str, ...] = ()

    @property
    def choices(self) -> tuple[str, ...]:
        """The categories that may be built: the one asked for, the candidates, or none if off-domain."""
        return self.candidates if self.category in (AMBIGUOUS, OFF_DOMAIN) else (self.category,)

    def to_json(self) -> dict[str, Any]:
        """Plain lists, strings and numbers, which `from_json` turns back."""
        plain = {name: list(got) if isinstance(got, tuple) else got for name, got in asdict(self).items()}
        return {"version": FORMAT_VERSION, **plain}

    @classmethod
    def from_json(cls, plain: Mapping[str, Any]) -> "Brief":
        """A brief that `to_json` wrote. Fields from a person or a model go through `checked_brief`."""
        check_version(plain)
        given = {field.name: plain[field.name] for field in fields(cls) if field.name in plain}
        given["relations"] = [Relation(**relation) for relation in given.get("relations", ())]
        values: dict[str, Any] = {
            name: tuple(got) if isinstance(got, list) else got for name, got in given.items()
        }
        return cls(**values)
