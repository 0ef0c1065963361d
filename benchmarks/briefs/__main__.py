"""Score a reader on the test briefs: `python -m benchmarks.briefs [--reader READER] [--held-out]`."""

import argparse

from benchmarks.briefs import HALVES, HEADINGS, compared, load, score
from benchmarks.common import show
from parti.gardens.brief.vocabulary import load_vocabulary


def reader_named(name):
    vocabulary = load_vocabulary()
    if name == "rules":
        from parti.gardens.brief.reader import read_brief

        return lambda text: read_brief(text, vocabulary)
    from parti.workflows.gardens_language import read_with_model

    return lambda text: read_with_model(text, vocabulary, name)


def print_failures(cases, briefs):
    for case, brief in zip(cases, briefs, strict=True):
        wrong = {field: pair for field, pair in compared(case, brief).items() if pair[0] != pair[1]}
        if wrong:
            print(f"\n{case['text']}")
        for field, (label, reading) in wrong.items():
            print(f"    {field}: labelled {label or None}, read {reading or None}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reader", default="rules", help="rules, endpoint, local or a model's folder")
    parser.add_argument("--held-out", action="store_true", help="also score the held-out half")
    options = parser.parse_args()
    read, rows = reader_named(options.reader), []
    for half in HALVES if options.held_out else HALVES[:1]:
        cases = load(half)
        pairs = [(case, read(case["text"])) for case in cases]
        if half == "development":
            print_failures(*zip(*pairs, strict=True))
        for language in ("all", "zh", "en"):
            chosen = [pair for pair in pairs if language in ("all", pair[0]["language"])]
            rows.append([half, language, len(chosen), *score(*zip(*chosen, strict=True)).values()])
        warned = [bool(brief.warnings) for case, brief in pairs if "contradictory" in case["kinds"]]
        print(f"\n{half}: {sum(warned)} of {len(warned)} contradictory briefs have a warning")
    show(f"Reader {options.reader}, % right", ["half", "language", "briefs", *HEADINGS], rows)


main()
