"""Random ways to say a vocabulary's terms, in Chinese or English."""

import random
import tomllib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from parti.gardens.brief.phrases import is_hanzi, parse_phrases
from parti.gardens.brief.vocabulary import Vocabulary

LANGUAGES = ("en", "zh")
_SENTENCES = Path(__file__).parent / "sentences.toml"
_OWN_NAME_SHARE = 0.5  # the rest are synonyms


class Phrasing:
    def __init__(self, vocabulary: Vocabulary, language: str, rng: random.Random) -> None:
        self._language, self._vocabulary, self._rng = language, vocabulary, rng
        self._frames = tomllib.loads(_SENTENCES.read_text(encoding="utf-8"))[language]
        self._space: str = self._frames["space"]
        said = {id: self._phrases(term.say) for id, term in vocabulary.terms.items()}
        # A phrase of several terms, such as "fishpond", would leave a label incomplete.
        owners = Counter(text for phrases in said.values() for text in set().union(*phrases))
        self._synonyms = {
            id: [own for phrase in phrases if (own := [text for text in phrase if owners[text] == 1])]
            for id, phrases in said.items()
        }

    def frame(self, kind: str, *phrases: str, **named: str) -> str:
        return str(self._rng.choice(self._frames[kind])).format(*phrases, **named)

    def listed(self, ids: Iterable[str], joint: str = "and") -> str:
        return self.frame(joint).join(map(self.term, ids))

    def can_say(self, id: str) -> bool:
        return bool(self._language == "en" or self._vocabulary.terms[id].chinese or self._synonyms[id])

    def term(self, id: str) -> str:
        term, synonyms = self._vocabulary.terms[id], self._synonyms[id]
        name = term.chinese if self._language == "zh" else term.english
        if synonyms and not (name and self._rng.random() < _OWN_NAME_SHARE):
            return self._rng.choice(self._rng.choice(synonyms))
        return name or term.english

    def relation(self, id: str) -> str:
        """Chinese puts it after its object. Empty if the vocabulary has no such phrase."""
        term = self._vocabulary.terms[id]
        return self.one_of(term.after) if self._language == "zh" else term.english

    def one_of(self, phrases: str) -> str:
        """A spelling of one of the phrases, or nothing if none is in this language."""
        return self._rng.choice(self._rng.choice(self._phrases(phrases) or [[""]]))

    def _phrases(self, phrases: str) -> list[list[str]]:
        """Each phrase's spellings in this language. One with gaps gets a single spelling, without them."""
        spelled = (
            sorted(parts[0])
            if len(parts) == 1
            else [self._space.join(self._rng.choice(sorted(part)) for part in parts)]
            for parts in parse_phrases(phrases, self._vocabulary.shorthand)
        )
        chinese = self._language == "zh"
        ours = ([text for text in texts if any(map(is_hanzi, text)) == chinese] for texts in spelled)
        return [texts for texts in ours if texts]
