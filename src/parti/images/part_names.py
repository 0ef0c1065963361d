"""The measures of a set of parts, named without importing the kernels that take them."""

from parti.study.generator import Measure


def describe_part_measures(prefix: str) -> tuple[Measure, ...]:
    """The names, units and meanings of what `parts.part_measures` returns."""
    method = prefix.upper()
    return (
        Measure(f"{prefix}_parts", "", f"Number of parts that {method} finds"),
        Measure(f"{prefix}_connections", "", f"Pairs of {method} parts that neighbour, touch or overlap"),
        Measure(
            f"{prefix}_connection_length",
            "",
            f"Mean distance between connected {method} parts, as a share of the picture's size",
        ),
        Measure(
            f"{prefix}_aesthetic_measure", "", f"Order over complexity: connection length per {method} part"
        ),
    )
