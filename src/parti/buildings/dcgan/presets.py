"""The settings of a whole training run, by name."""

from dataclasses import dataclass

_WIDTHS = (16, 32, 64, 128, 256, 512, 1024)


@dataclass(frozen=True)
class Preset:
    """`rates` are the generator's and the discriminator's. Widths are the channels at 256 to 4 pixels.

    `epochs` or `minutes` is the length of a run for which the user gives neither.
    """

    tuned: bool
    batch: int
    rates: tuple[float, float]
    betas: tuple[float, float]
    epochs: int | None = None
    minutes: float | None = None
    generator_widths: tuple[int, ...] = _WIDTHS
    discriminator_widths: tuple[int, ...] = _WIDTHS


PRESETS = {
    "tuned": Preset(
        tuned=True,
        batch=8,
        rates=(4e-4, 4e-4),
        betas=(0.0, 0.99),
        minutes=60,
        discriminator_widths=(16, 16, 32, 64, 128, 256, 256),
    ),
    "paper": Preset(tuned=False, batch=1, rates=(2e-4, 2e-4), betas=(0.5, 0.999), epochs=500),
}
