"""Words that are not written as the vocabulary writes them: pinyin, homophones and typing slips."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from itertools import product

from pypinyin import pinyin
from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

_READINGS = 2  # of a character; later ones are archaic
_TONE_MARKS = str.maketrans("\u0304\u0301\u030c\u0300v", "1234u", "\u0308")
_SYLLABLE = re.compile(r"(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])[aeiou]{1,3}(?:ng|n)?")
_PINYIN_ENDINGS = (*"aeiouvn", "ng", "er")
_SHORTEST_CORRECTED = 4
_SHORTEST_WITH_TWO_SLIPS = 8


def toneless(word: str) -> str:
    """tíng and ting2 are both ting."""
    return re.sub(r"[\u0300-\u036f]|(?<=\D)[1-4]", "", unicodedata.normalize("NFD", word))


def tones(word: str) -> str:
    """The tones of pinyin as digits, whether they were written as marks or as digits."""
    return re.sub(r"\D", "", unicodedata.normalize("NFD", word).translate(_TONE_MARKS))


@cache
def _readings(character: str) -> tuple[tuple[str, str], ...]:
    return tuple((toneless(each), tones(each)) for each in pinyin(character, heteronym=True)[0][:_READINGS])


def sounds(characters: str) -> set[str]:
    """The ways to write characters in pinyin, without tones or spaces."""
    syllables = ({syllable for syllable, _ in _readings(character)} for character in characters)
    return {"".join(each) for each in product(*syllables)}


def ends_like_pinyin(word: str) -> bool:
    return word.endswith(_PINYIN_ENDINGS)


def has_tones(characters: str, written: str) -> bool:
    return any("".join(tone for _, tone in each) == written for each in product(*map(_readings, characters)))


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker()


def is_english(word: str) -> bool:
    return word in _dictionary()


def corrected(word: str, known: Collection[str]) -> str:
    """The known word that this is a slip for, or itself. A real word is no slip: pillow is not willow."""
    if len(word) < _SHORTEST_CORRECTED or word in known or _SYLLABLE.fullmatch(word):
        return word
    slips = 2 if len(word) >= _SHORTEST_WITH_TWO_SLIPS else 1
    nearest = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=slips)
    return word if nearest is None or is_english(word) else nearest[0]
