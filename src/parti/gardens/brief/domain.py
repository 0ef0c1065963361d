"""Whether a text is about this tradition's gardens at all."""

from collections.abc import Sequence

from parti.gardens.brief.buildings import Building, Verdict
from parti.gardens.brief.conflicts import SETTINGS
from parti.gardens.brief.lexicon import Scan
from parti.gardens.brief.tokens import Token
from parti.gardens.brief.vocabulary import Vocabulary

# The signs of a garden that a text needs: usually, if it names a site, and if it has another subject.
_ENOUGH, _ENOUGH_AT_A_SITE, _OVERWHELMING = 2, 4, 6
_LEAST_UNDERSTOOD = {False: 0.75, True: 0.5}  # of a text with too few signs, by whether it names an element


def is_in_domain(
    scan: Scan, refused: set[Token], subject: Building, verdict: Verdict, vocabulary: Vocabulary
) -> bool:
    kept = [token for token in scan.tokens if token not in refused]
    roles = {role for token in kept for role in token.roles}
    fields = [vocabulary.terms[id].field for id in set(subject.stated)]
    named = any(_is_telling(token, vocabulary) for token in scan.tokens)
    details = sum(field in ("trait", "modifier", "corner", "category") for field in fields)
    settled = len(verdict.fitting) == 1
    elements = {id for token in scan.tokens if not token.plays("everyday") for id in token.ids("element")}
    home, garden = "home" in roles, "garden" in roles
    signs = (
        2 * (home + garden + named)
        + (bool(subject.names) and not named)
        + ("part" in roles)
        + min(details, 3)
        + (settled and details > 1)
        + min(len(elements), 3)
    )
    if "landmark" in fields:
        return True
    if "other_style" in roles:
        foreign = next(token for token in kept if token.plays("other_style"))
        is_aside = settled and named and all(name.start < foreign.start for name in subject.names[:1])
        return (home and (named or garden)) or (is_aside and bool(elements))
    if settled and named:
        return True
    if "errand" in roles:
        return signs >= _OVERWHELMING or (named and bool(elements))
    if "other_subject" in roles:
        return signs >= _OVERWHELMING or (home and (named or garden)) or (named and len(elements) > 1)
    if "site" in roles:
        return named or signs >= _ENOUGH_AT_A_SITE
    if signs - home >= _ENOUGH:
        return True
    known = signs or any(token.ids("element", *SETTINGS, "viewpoint") for token in scan.tokens)
    return bool(known) and _understood(scan.tokens) >= _LEAST_UNDERSTOOD[bool(elements)]


def _is_telling(token: Token, vocabulary: Vocabulary) -> bool:
    """A name that says more than "building", and has no common meaning outside a garden."""
    exact = any(len(term.types) < len(vocabulary.of("type")) for term in token.terms)
    return token.is_building and exact and not token.plays("everyday")


def _understood(tokens: Sequence[Token]) -> float:
    return 1 - sum(token.gap for token in tokens) / max(tokens[-1].start, 1)
