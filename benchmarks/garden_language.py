"""A tuned reader and its base on the development briefs: `python -m benchmarks.garden_language [FOLDER]`.

Make the model first, with `parti gardens examples` and `parti gardens tune`. Its curves go into the docs.
"""

import argparse
from pathlib import Path

from PIL import Image

from benchmarks.briefs import HEADINGS, load, score
from benchmarks.common import show
from parti.gardens.brief.record import Brief
from parti.gardens.brief.vocabulary import load_vocabulary
from parti.gardens.language.knowledge import tuned_reader
from parti.gardens.language.local import LocalModel
from parti.gardens.language.reading import first_readings
from parti.gardens.language.tuning import CURVES
from parti.workflows.gardens_language import base_folder, local_folder

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "pictures" / "garden-fine-tuning.webp"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=local_folder())
    tuned = parser.parse_args().folder
    vocabulary, cases, rows = load_vocabulary(), load("development"), []
    for name, folder in (("before", base_folder()), ("after", tuned)):
        reader = tuned_reader(LocalModel(folder), vocabulary)
        readings = first_readings([case["text"] for case in cases], reader, vocabulary)
        pairs = [
            (case, got.brief or Brief(category="unusable")) for case, got in zip(cases, readings, strict=True)
        ]
        for language in ("all", "zh", "en"):
            chosen = [pair for pair in pairs if language in ("all", pair[0]["language"])]
            rows.append([name, language, *score(*zip(*chosen, strict=True)).values()])
    show("First answers to the development briefs, % right", ["fine-tuning", "language", *HEADINGS], rows)
    Image.open(tuned / CURVES).save(PICTURE, quality=80)


if __name__ == "__main__":
    main()
