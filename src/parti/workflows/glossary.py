"""The unit and meaning of each parameter and measure in a study."""

from parti.study.generator import Measure
from parti.study.store import Study
from parti.workflows.features import Features
from parti.workflows.generators import GENERATORS, generator_named


def glossary(study: Study, features: Features) -> dict[tuple[str, str], Measure]:
    """By kind ("parameters" or "measures") and name. The user's own columns have a unit at most."""
    from parti.images import phr2, quick
    from parti.workflows.buildings import MEASURES as BUILDING_MEASURES

    known = {("measures", m.name): m for m in (*BUILDING_MEASURES, *phr2.MEASURES, *quick.MEASURES)}
    used = {design.origin.generator for design in features.designs}
    # A user's own frames have no generator, but they do have its measures.
    for generator in map(generator_named, sorted(GENERATORS, key=used.__contains__)):
        known |= {("measures", measure.name): measure for measure in generator.measures}
        if generator.name in used:
            known |= {
                ("parameters", p.name): Measure(p.name, p.unit, p.meaning) for p in generator.parameters
            }
    for heading, unit in study.designs.units().items():
        prefix, _, name = heading.partition(":")
        known["parameters" if prefix == "in" else "measures", name] = Measure(name, unit, "")
    keys = [(column.kind, column.name) for column in features.columns]
    return {key: known.get(key, Measure(key[1], "", "")) for key in keys}
