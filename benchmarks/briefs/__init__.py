"""Two hundred test briefs, and the scoring of any reader on them.

The briefs are model-written and model-labelled, from the list of ids alone and before their writer had seen
the vocabulary file or the rules. Half are Chinese and half English. Rules may be written from
`development.jsonl`; `held-out.jsonl` is only scored, and its failures are never printed.

A line holds `text`, `language`, `kinds` (how it is written), `category`, `wanted`, `unwanted`, `season` and
`viewpoint`. `may_want` and `may_refuse` are elements that the text only implies or contradicts itself about,
such as the water beside a waterside pavilion: they count neither for nor against a reader.
"""

import json
from collections import Counter
from pathlib import Path

HALVES = ("development", "held-out")
HEADINGS = ("category", "wanted", "wanted F1", "unwanted", "unwanted F1", "all three", "season", "viewpoint")

_PARENTS = {
    **dict.fromkeys(("pond", "stream", "waterfall"), "water"),
    **dict.fromkeys(("zigzag_bridge", "arch_bridge", "covered_bridge"), "bridge"),
}
# A reader may also list weather or light that is ruled out. The labels hold elements only.
_NOT_ELEMENTS = {
    *("spring", "summer", "autumn", "winter", "morning", "noon", "dusk", "night", "moonlight"),
    *("clear", "overcast", "mist", "rain", "snow"),
}


def load(half):
    lines = (Path(__file__).parent / f"{half}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def compared(case, brief):
    """`{field: (label, reading)}`. Wanting a pond implies water; refusing water implies refusing a pond."""
    wanted = set(brief.wanted) - {_PARENTS.get(element) for element in brief.wanted}
    unwanted = {element for element in brief.unwanted if _PARENTS.get(element) not in brief.unwanted}
    return {
        "category": (case["category"], brief.category),
        "wanted": (set(case["wanted"]), wanted - _NOT_ELEMENTS - set(case["may_want"])),
        "unwanted": (set(case["unwanted"]), unwanted - _NOT_ELEMENTS - set(case["may_refuse"])),
        "season": (case["season"], brief.season),
        "viewpoint": (case["viewpoint"], brief.viewpoint),
    }


def score(cases, briefs):
    """Percentages under `HEADINGS`. Element sets must match exactly; F1 pools all briefs."""
    right, shared, listed = Counter(), Counter(), Counter()
    for case, brief in zip(cases, briefs, strict=True):
        fields = compared(case, brief)
        matches = {field: label == reading for field, (label, reading) in fields.items()}
        right.update(field for field, match in matches.items() if match)
        right["all three"] += matches["category"] and matches["wanted"] and matches["unwanted"]
        for field in ("wanted", "unwanted"):
            label, reading = fields[field]
            shared[f"{field} F1"] += 2 * len(label & reading)
            listed[f"{field} F1"] += len(label) + len(reading)
    shares = {heading: right[heading] / len(cases) for heading in HEADINGS}
    shares.update({heading: shared[heading] / count if count else 1.0 for heading, count in listed.items()})
    return {heading: 100 * share for heading, share in shares.items()}
