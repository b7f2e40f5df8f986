"""JSON as collectors write it: lists, lines of objects, and pages of X's API."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from humor.errors import HumorError, Message
from humor.files.table import Limits, Table, collect

Record = dict[str, Any]

RETWEET_COLUMN = "is_retweet"
CUT_COLUMN = "text_as_exported"
_TEXT_KEYS = ("full_text", "fullText", "rawContent", "text", "content")
_PAGE_KEYS = ("data", "statuses", "results", "tweets")
_ORIGINAL_KEYS = ("retweeted_status", "retweetedTweet", "retweeted_tweet")
_RETWEET = re.compile(r"RT @\w+")
_NEXT_VALUE = re.compile(r"[^\s,]")


def _number(written: str) -> float | str:
    """JSON has no infinity, so a number past a float's range stays as it was written."""
    return float(written) if math.isfinite(float(written)) else written


DECODER = json.JSONDecoder(parse_float=_number, parse_constant=lambda name: None if name == "NaN" else name)


def starts_as_retweet(text: str) -> bool:
    return bool(_RETWEET.match(text))


def _text_key(record: Record) -> str | None:
    return next((key for key in _TEXT_KEYS if isinstance(record.get(key), str)), None)


def _inner(record: Record, *keys: str) -> Any:
    value: Any = record
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _objects(value: Any) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _whole_text(record: Record) -> str | None:
    long_forms = (_inner(record, "note_tweet", "text"), _inner(record, "extended_tweet", "full_text"))
    return next(
        (text for text in (*long_forms, record.get(_text_key(record) or "")) if isinstance(text, str)), None
    )


def _original(record: Record, included: dict[str, Record]) -> Record | None:
    """The tweet that this one retweets, as far as the export has it."""
    for reference in _objects(record.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            return included.get(str(reference.get("id")), reference)
    return next((record[key] for key in _ORIGINAL_KEYS if isinstance(record.get(key), dict)), None)


def with_whole_text(record: Record, whole: str) -> Record:
    key = _text_key(record)
    return record if key is None or record[key] == whole else record | {key: whole, CUT_COLUMN: record[key]}


def _completed(record: Record, included: dict[str, Record]) -> Record:
    """A long post or a retweet gets its whole text, and a retweet its mark."""
    text, original = _whole_text(record), _original(record, included)
    if text is None:
        return record
    completed = with_whole_text(record, _whole_text(original or {}) or text)
    return (
        {**completed, RETWEET_COLUMN: 1} | completed
        if original is not None or starts_as_retweet(text)
        else completed
    )


def _tweets_in(record: Record) -> list[Record]:
    """A page's tweets, or else the one that the record is or wraps."""
    if _text_key(record):
        return [_completed(record, {})]
    included = {str(tweet.get("id")): tweet for tweet in _objects(_inner(record, "includes", "tweets"))}
    for key in _PAGE_KEYS:
        inside = record.get(key)
        if _objects(inside) or inside == []:
            return [_completed(tweet, included) for tweet in _objects(inside)]
        if (
            key == "data"
            and isinstance(inside, dict)
            and record.keys() <= {"data", "includes", "errors", "matching_rules"}
        ):
            return [_completed(inside, included)]
    if _inner(record, "meta", "result_count") == 0:
        return []
    wraps_one = [*record] == ["tweet"] and isinstance(record["tweet"], dict)
    return [_completed(record["tweet"] if wraps_one else record, {})]


def json_records(text: str, one_a_line: bool) -> Iterator[Record]:
    def line_at(position: int) -> int:
        return text.count("\n", 0, position) + 1

    end = 0
    while found := _NEXT_VALUE.search(text, end):
        try:
            value, end = DECODER.raw_decode(text, found.start())
        except (ValueError, RecursionError) as error:
            place = found.start() if one_a_line else getattr(error, "pos", found.start())
            raise HumorError(Message("Line {line} is not valid JSON.", line=line_at(place))) from error
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict | str):
                template = 'Line {line} is not an object like {{"text": "…"}}, nor a list of them.'
                raise HumorError(Message(template, line=line_at(found.start())))
            yield from _tweets_in({"text": record} if isinstance(record, str) else record)


def _under_one_name(records: list[Record]) -> None:
    """An export may call the text one thing in some tweets, and another in the rest."""
    keys = {_text_key(record) for record in records}
    for preferred, other in (("full_text", "text"), ("rawContent", "content")):
        for record in records if preferred in keys else ():
            if _text_key(record) == other:
                record[preferred] = record[other]


def from_records(records: Iterable[Record], limits: Limits) -> Table:
    kept: list[Record] = []
    names: dict[str, None] = {}
    for record in records:
        kept.append(record)
        names |= dict.fromkeys(record)
        limits.check(len(kept), len(names))
    _under_one_name(kept)
    missing = {RETWEET_COLUMN: 0}
    table = collect(
        [*names], ([record.get(name, missing.get(name)) for name in names] for record in kept), limits
    )
    if completed := sum(CUT_COLUMN in record for record in kept):
        template = "Long posts and retweets given their whole text: {count:,}. The cut text is in {column}."
        return table.noting(Message(template, count=completed, column=CUT_COLUMN))
    return table
