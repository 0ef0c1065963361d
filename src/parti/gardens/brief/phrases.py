"""Text as a row of units (a word, a number, a Chinese character, a mark), and the syntax of phrases."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache

from opencc import OpenCC

MAX_SPELLINGS = 5000  # of one phrase
HANZI = "\u3400-\u9fff"
COMMA, STOP, PAUSE, COLON = ",", ".", "、", ":"
MARKS = (COMMA, STOP, PAUSE, COLON)

Phrase = tuple[frozenset[str], ...]  # the spellings of each part; gaps lie between the parts

_VARIANTS = str.maketrans("簷廻迴著峯牠", "檐回回着峰它", "'’`\u200b\ufeff")
_REWRITES = (
    (r"\bw/o\b", " without "),
    (r"\bw/", " with "),
    (r"\b3/4", " three quarter "),
    (r"[&+]", " and "),
    (r"--no\b", ". avoid:"),
    (r"(?<!\S)(不要|不用|不需要|没有|去掉|避免) +", r"\1"),  # among keywords, it goes with the next
    (r"(?<=\d)\.(?=\d)", ""),
    (r"/", PAUSE),
    (r":\s*(?:[-*•·]\s*)?", COLON),
    (r"\n\s{0,8}[-*•·]", COMMA),
    (r"[。!?;\n\r]", STOP),
    (rf"[()\[\]【】—–…~|]|\s-+\s|(?<=[{HANZI}])\s+(?=[{HANZI}])", COMMA),
)
_UNIT = re.compile(rf"[{HANZI}]|[^\W\d_{HANZI}]+(?:[1-4](?!\d)[^\W\d_{HANZI}]*)*|\d+|[{''.join(MARKS)}]")
_GROUP = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")
_WORD = re.compile("[a-z]+")


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


def _normalised(text: str) -> str:
    printable = re.sub("[\0\ud800-\udfff]", " ", text)
    simplified: str = _simplifier().convert(unicodedata.normalize("NFKC", printable).lower())
    return simplified.translate(_VARIANTS)


def split_units(text: str) -> list[str]:
    """In lower case and simplified characters. Pinyin keeps its tones."""
    text = _normalised(text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return _UNIT.findall(text)


def is_hanzi(unit: str) -> bool:
    return "\u3400" <= unit[0] <= "\u9fff"


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    """The singular. Crude, but the same for the text and the vocabulary."""
    if word == "a":
        return "a_"  # so that "a long corridor" does not hold "along"
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    return re.sub(r"(?<=ch|sh|ss)es$|s$", "", re.sub(r"ies$", "y", word))


def parse_phrases(phrases: str, shorthand: Mapping[str, str]) -> tuple[Phrase, ...]:
    """Every spelling of every phrase, with spaces between its English words."""
    try:
        return _parsed(re.sub(r"\{(\w+)\}", lambda name: shorthand[name[1]], phrases))
    except KeyError as error:
        raise ValueError(f"there is no shorthand {error}.") from None


@cache
def _parsed(phrases: str) -> tuple[Phrase, ...]:
    written = filter(str.strip, re.split(r"[,\n、]", _normalised(phrases)))
    return tuple(tuple(_spellings(part) for part in phrase.split("..")) for phrase in written)


def _spellings(pattern: str) -> frozenset[str]:
    done: set[str] = set()
    waiting = {pattern}
    while waiting:
        if len(done) + len(waiting) > MAX_SPELLINGS:
            raise ValueError(f"{pattern.strip()!r} has more than {MAX_SPELLINGS:,} spellings.")
        text = waiting.pop()
        if group := _GROUP.search(text):
            options = group[1].split("|") if group[1] is not None else ["", *group[2].split("|")]
            waiting.update(text[: group.start()] + option + text[group.end() :] for option in options)
        elif re.search(r"[()\[\]|]", text):
            raise ValueError(f"the brackets in {pattern.strip()!r} do not match.")
        else:
            done.add(" ".join(re.split(r"[\W_]+", text)).strip())
    return frozenset(done - {""})


def key_of(spelling: str) -> str:
    """What is looked up. Without spaces, "moongate" and "moon-gates" are the same."""
    return _WORD.sub(lambda word: _stem(word[0]), spelling).replace(" ", "")
