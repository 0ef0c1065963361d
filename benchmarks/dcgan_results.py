"""The samples and the manual's pictures from the run of `benchmarks.dcgan_training`."""

from pathlib import Path

from PIL import Image

from benchmarks.common import CACHE
from benchmarks.dcgan_training import RUN
from parti.formats.pictures import encode
from parti.workflows.buildings import save
from parti.workflows.buildings_dcgan import draw_sheet, interpolate_dcgan, sample_dcgan

PICTURES = Path(__file__).resolve().parents[1] / "docs" / "pictures"


def main():
    samples = list(sample_dcgan(RUN, 64))
    for sample in samples:
        save(sample.volume, CACHE / "samples" / "dcgan" / f"{sample.name}.npz")
    pictures = {
        "seeds": draw_sheet(samples[:16]),
        "interpolation": draw_sheet(list(interpolate_dcgan(RUN, 0, 6, 6)), columns=6),
        "curves": Image.open(RUN / "curves.png"),
    }
    for name, picture in pictures.items():
        (PICTURES / f"dcgan-{name}.jpg").write_bytes(encode(picture, "jpeg", 78))


if __name__ == "__main__":
    main()
