"""Which tokens a text rules out."""

from collections.abc import Sequence
from itertools import takewhile

from parti.gardens.brief.lexicon import Scan
from parti.gardens.brief.phrases import COLON, COMMA, PAUSE, STOP
from parti.gardens.brief.tokens import BREAKS, HORIZON, Token, after, before, between, place_of
from parti.gardens.brief.vocabulary import OUTSIDE

_REFUSING = ("refuse", "lack", "prefix")
_JOINING = ("and", "or", PAUSE)
_WEIGHTLESS = ("filler", "asking")
_OTHER_NOUNS = ("part", "fitting", *OUTSIDE)
_REACH = 5  # unknown units between a refusal and its object
_SLACK = 2  # unknown units within a list, as in "or red paper lanterns"


def refused_tokens(scan: Scan) -> set[Token]:
    tokens = scan.tokens
    refused = {token for token in tokens if token.plays("absent")}
    spent: set[Token] = set()
    for place, token in enumerate(tokens):
        if _withdraws(tokens, place):
            refused.update(_objects_before(tokens, place))
        elif token.plays("suffix") and place and not token.gap and tokens[place - 1].is_element:
            refused.add(tokens[place - 1])
        elif _refuses(tokens, place) and token not in spent:
            chain = _chain(tokens, place)
            spent.update(chain)
            if len(chain) % 2 and not _is_undone(tokens, place):
                refused.update(_objects(tokens, place_of(tokens, chain[-1])))
                refused.update(_loose_objects(scan, chain[-1]))
    starts = {token.start for token in refused}
    return refused | {loose for loose in scan.loose if loose.is_element and loose.start in starts}


def _refuses(tokens: Sequence[Token], place: int) -> bool:
    """Whether a word rules out what follows. As a heading, "Unwanted:" does too."""
    token = tokens[place]
    return token.plays(*_REFUSING) or (token.plays("withdraw") and tokens[place + 1].plays(COLON))


def _withdraws(tokens: Sequence[Token], place: int) -> bool:
    """Whether a word rules out what came before: 竹子不行, "leave the bridge out"."""
    token = tokens[place]
    if token.plays("particle"):
        roles = {role for word in before(tokens, token.start) for role in word.roles}
        return "splitting" in roles and roles.isdisjoint(_REFUSING)
    if token.plays("unacceptable") and any(
        t.plays("lack", "prefix") for t in tokens[max(place - 4, 0) : place]
    ):
        return False
    return token.plays("withdraw") and not tokens[place + 1].plays(COLON)


def _is_item(token: Token) -> bool:
    """Something that can be ruled out."""
    named = any(term.field != "relation" for term in token.terms)
    return named or bool(token.denied) or token.plays(*_OTHER_NOUNS)


def _chain(tokens: Sequence[Token], place: int) -> list[Token]:
    """A refusal and those that it refuses in turn: 不能没有, "do not leave out"."""
    chain = [tokens[place]]
    for token in after(tokens, tokens[place].end):
        if token.gap > 1 or _is_item(token) or token.plays("contrast", *_JOINING):
            break
        if token.plays(*_REFUSING, "missing"):
            chain.append(token)
    # Saying the same word again is only emphasis.
    return chain[:1] if {token.text for token in chain} == {chain[0].text} else chain


def _is_undone(tokens: Sequence[Token], place: int) -> bool:
    """没有水可不行; "no garden is complete without a pond"."""
    refusal = tokens[place]
    if not refusal.plays("lack", "prefix"):
        return False
    for token in tokens[place + 1 : place + HORIZON]:
        if token.plays("unacceptable"):
            return True
        if token.plays(STOP, *_REFUSING):
            break
    earlier = takewhile(
        lambda token: not (token.is_element or token.plays(*_JOINING)), before(tokens, refusal.start)
    )
    return not refusal.is_chinese and any(token.plays("refuse", "incomplete") for token in earlier)


def _loose_objects(scan: Scan, refusal: Token) -> list[Token]:
    """The phrases with gaps that start straight after a refusal."""
    lead = takewhile(
        lambda token: not token.gap and token.plays(*_WEIGHTLESS, "article"), after(scan.tokens, refusal.end)
    )
    return between(scan.loose, refusal.start + 1, [refusal, *lead][-1].end + 1)


def _objects(tokens: Sequence[Token], place: int) -> list[Token]:
    refusal, earlier = tokens[place], before(tokens, tokens[place].start)
    nearest = next((token for token in earlier if not token.plays("filler")), refusal)
    if _is_item(nearest) and any(token.plays("fronting") for token in earlier):
        return _objects_before(tokens, place)
    first = _first_object(tokens, place)
    if first is not None:
        return _list_from(tokens, first, place)
    rest = list(takewhile(lambda token: not token.plays("contrast"), after(tokens, refusal.end)))
    end = tokens[place + len(rest) + 1]
    says_no_more = all(token.plays(*_WEIGHTLESS, "exists") and not _is_item(token) for token in rest)
    return _objects_before(tokens, place) if says_no_more and not any(t.gap for t in (*rest, end)) else []


def _first_object(tokens: Sequence[Token], place: int) -> int | None:
    refusal, unknown = tokens[place], 0
    terse = refusal.plays("prefix")
    for index, token in enumerate(tokens[place + 1 : place + HORIZON], place + 1):
        unknown += token.gap
        if unknown > (1 if terse else _REACH) or token.plays(STOP, "contrast", "degree"):
            return None
        if token.plays(COMMA) and not (unknown and not terse and _list_goes_on(tokens, index, place)):
            return None
        if _is_item(token):
            if not _is_only_mentioned(tokens, index):
                return index
        elif unknown and (token.ids("relation") or token.plays("adding")):
            return None  # "without ornament beside a pond"
        elif unknown and token.plays("and") and tokens[index + 1].plays("article", "asking"):
            return None  # "no ornament and a pond"
        elif token.plays(*_REFUSING) or (token.plays("of") and refusal.plays("lack", "prefix")):
            return None
    return None


def _is_only_mentioned(tokens: Sequence[Token], index: int) -> bool:
    """The pond in 不要在池里种荷花, the stone in "no stone lions", the hall in "not the hall near water"."""
    token, following = tokens[index], tokens[index + 1]
    if following.plays("after") and any(later.is_element for later in after(tokens, token.end)):
        return True
    if token.denied and not token.terms:
        return bool(following.gap) or (following.is_element and not token.is_chinese)
    ends = not following.gap and following.plays(
        *BREAKS, *_JOINING, *_WEIGHTLESS, "contrast", "adding", "article"
    )
    if following.plays("filler") and any(later.is_element for later in after(tokens, token.end)):
        ends = False  # "I don't want the hall to have lanterns"
    return token.is_building and not (ends or tokens[index - 1].plays("article"))


def _list_from(tokens: Sequence[Token], first: int, place: int) -> list[Token]:
    """The first object, and those listed with it."""
    items, joiner = [tokens[first]], None
    for index, token in enumerate(tokens[first + 1 : first + HORIZON], first + 1):
        if token.gap > _SLACK or token.plays(STOP, "contrast", "adding", *_REFUSING):
            break
        if token.plays("asking") and not (joiner and joiner.plays("or")):
            break  # "no bridge and I want bamboo"
        if token.plays("hides"):
            return [] if len(items) == 1 else items
        if token.plays(*_JOINING) or (token.plays(COMMA) and _list_goes_on(tokens, index, place)):
            joiner = token
        elif _is_item(token):
            compound = not token.gap and tokens[index - 1] is items[-1] and token.is_element
            if not (_is_listed(tokens, index, joiner, first) if joiner else compound):
                break
            if not joiner and tokens[place].plays("prefix"):
                break  # 无水庭院
            items.append(token)
            joiner = None
        elif not (token.plays(*_WEIGHTLESS, "other") or (joiner and token.plays("article", "of"))):
            break
    return items[1:] if tokens[first - 1].plays("other") and items[0].terms else items


def _is_listed(tokens: Sequence[Token], index: int, joiner: Token, first: int) -> bool:
    """In English, "and" often starts afresh: "no bridge and a pond", "no bridge and willows on the bank"."""
    if not joiner.plays("and") or joiner.is_chinese:
        return True
    if tokens[index - 1].plays("article") and not tokens[first - 1].plays("article"):
        return False
    rest = tokens[index + 1 : index + HORIZON]
    following = next((token for token in rest if not token.plays("filler")), tokens[-1])
    ends = not following.gap and following.plays(*BREAKS, *_JOINING, "contrast")
    return tokens[index].is_element and ends


def _list_goes_on(tokens: Sequence[Token], comma: int, place: int) -> bool:
    """A comma continues a refusal only in a bare list: "no water, rocks or people", "avoid: a, b"."""
    refusal, sentence = tokens[place], tokens[place : comma + HORIZON]
    headed = any(token.plays(COLON) for token in tokens[place:comma])
    commas = sum(token.plays(COMMA) for token in tokens[place:comma])
    for token in sentence[comma - place :]:
        if token.gap > _SLACK:
            return False
        if token.plays("or") or (headed and token.start > tokens[comma].start and token.plays(COMMA, STOP)):
            return True
        if token.plays("and"):
            closed = all(_is_item(later) or later.plays("filler") for later in after(tokens, token.end))
            lone = commas == 1 and token.start == tokens[comma].end  # "without a bridge, and willows"
            if closed and refusal.text != "no" and not lone:
                return True
        elif token.plays(STOP):
            opens = place == 0 or tokens[place - 1].plays(STOP)
            return opens and commas > 1
        elif token.plays(COMMA, PAUSE):
            commas += 1
        elif token.is_building or not (_is_item(token) or token.plays("filler")):
            return False
    return False


def _objects_before(tokens: Sequence[Token], place: int) -> list[Token]:
    """水和桥都不要; "lanterns are not needed"."""
    last = _topic(tokens, place)
    if last is None:
        return []
    items, joined = [tokens[last]], False
    over_commas = any(token.plays("all") for token in tokens[last:place])
    for index in reversed(range(max(last - HORIZON, 0), last)):
        token, gap = tokens[index], tokens[index + 1].gap
        if token.plays("besides") or (token.plays("other") and len(items) == 1):
            return []
        if gap > _SLACK or token.is_building:
            break
        if _is_item(token):
            if not joined and (gap or tokens[index + 1] is not items[-1]):
                break
            items.append(token)
            joined = False
        elif token.plays(*_JOINING) or (
            over_commas and token.plays(COMMA) and all(t.is_element for t in before(tokens, token.start))
        ):
            joined = True
        elif not token.plays("filler"):
            break
    return items


def _topic(tokens: Sequence[Token], place: int) -> int | None:
    """The thing last spoken of. A refusal that stands alone, like "so skip them", looks a clause back."""
    unknown, crossed = 0, False
    for index in reversed(range(max(place - HORIZON, 0), place)):
        token = tokens[index]
        unknown += tokens[index + 1].gap
        if unknown > _REACH + crossed or token.plays("other", "besides"):
            return None
        if _is_item(token):
            if not _is_setting(tokens, index):
                return None if token.is_building and unknown else index
            unknown = 0
        elif token.plays(*BREAKS):
            if unknown or crossed:
                return None
            crossed = True
        elif unknown and token.plays("of", "adding", "contrast", "and") and not crossed:
            return None  # the subject is a word that is not known
    return None


def _is_setting(tokens: Sequence[Token], index: int) -> bool:
    """The pond in "the bridge over the pond can go"."""
    if tokens[index].is_chinese:
        return tokens[index + 1].plays("after")
    lead = before(tokens, tokens[index].start)
    word = next((token for token in lead if not token.plays("filler", "article")), None)
    return word is not None and bool(word.ids("relation"))
