"""The unit and meaning of each parameter and measure in a study."""

from parti.study.generator import Measure
from parti.study.store import Study
from parti.workflows.features import Features
from parti.workflows.frames import is_frame
from parti.workflows.generators import GENERATORS, generator_named


def glossary(study: Study, features: Features) -> dict[tuple[str, str], Measure]:
    """By kind ("parameters" or "measures") and name. The user's own columns have a unit at most.

    Only the generators that the study uses are imported.
    """
    from parti.images import phr2, quick
    from parti.workflows.buildings import MEASURES as BUILDING_MEASURES

    known: dict[tuple[str, str], Measure] = {}
    for generator in (generator_named(name) for name in features.generators if name in GENERATORS):
        known |= {("measures", measure.name): measure for measure in generator.measures}
        described = {parameter.name: parameter for parameter in generator.parameters}
        for name, parameter in features.as_columns(described, generator.name).items():
            known["parameters", name] = Measure(name, parameter.unit, parameter.meaning)
    if any(map(is_frame, features.designs)):  # a user's own frames have no generator, but its measures
        known |= {("measures", measure.name): measure for measure in generator_named("frames").measures}
    known |= {("measures", m.name): m for m in (*BUILDING_MEASURES, *phr2.MEASURES, *quick.MEASURES)}
    for heading, unit in study.designs.units().items():
        prefix, _, name = heading.partition(":")
        known["parameters" if prefix == "in" else "measures", name] = Measure(name, unit, "")
    keys = [(column.kind, column.name) for column in features.columns]
    return {key: known.get(key, Measure(key[1], "", "")) for key in keys}
