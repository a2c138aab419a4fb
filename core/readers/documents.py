"""JSON as a table, in which the dotted paths into each record are the columns."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from .. import arrays
from ..session import Session
from ..sql import literal, literals
from . import json_values
from .files import InputFile
from .raw import Progress, RawTable, Reason

SAMPLE_RECORDS = 300
PATH_DEPTH = 4
LARGE_CHARACTERS = 4_000_000
BATCH_RECORDS = 10_000

# Where APIs put their list of records. `*` is every item of a list.
_ENVELOPES = (
    "data statuses results messages chats.list.*.messages posts feed response.posts response "
    "features tweets items records rows"
).split()


@dataclass(frozen=True)
class JsonTable(RawTable):
    """Any path may be asked for. `columns` lists those seen in the first records."""

    pointers: Mapping[str, str] = field(default_factory=dict)
    records: str = "FROM batches"  # SQL from `batches` to `file` and one record as `doc`

    def find(self, name: str) -> str:
        return super().find(name) or name

    def stream(self, wanted: Sequence[str], progress: Progress) -> Iterator[pa.RecordBatch]:
        return self.read([], progress)

    def select(self, wanted: Sequence[str]) -> str:
        paths = literals(self.pointers.get(name) or _pointer(name.split(".")) for name in wanted)
        cells = "".join(f", cells[{n + 1}] AS c{n}" for n in range(len(wanted)))
        return f"""
            SELECT file, CASE WHEN cells IS NULL THEN {Reason.BROKEN_JSON.sql} END AS problem{cells}
            FROM (SELECT file, coalesce(parsed, json_at(without_half_emoji(doc), {paths})) AS cells
                  FROM (SELECT file, doc, TRY(json_extract_string(doc, {paths})) AS parsed
                        FROM ({self.records})))"""


def read_json(file: InputFile, chosen_encoding: str, session: Session) -> list[RawTable]:
    encoding = file.encoding(chosen_encoding)
    with file.open_text(encoding) as (text, _):
        by_line = json_values.has_one_value_a_line(text.read(json_values.CHUNK_CHARACTERS))
    split = json_values.lines if by_line else json_values.values

    def chunks(progress: Progress) -> Generator[list[str]]:
        with file.open_text(encoding) as (text, done):
            for chunk in split(text, file.name):
                progress(done())
                if any(len(each) > LARGE_CHARACTERS for each in chunk):
                    yield from _taken_apart(chunk, file.name)
                else:
                    yield chunk

    def read(_: Sequence[int], progress: Progress) -> Iterator[pa.RecordBatch]:
        return (arrays.batch({"doc": arrays.texts(chunk)}) for chunk in chunks(progress) if chunk)

    with closing(chunks(lambda _: session.feedback.check())) as start:
        sample = next((chunk for chunk in start if chunk), [])[:SAMPLE_RECORDS]
    if not sample:
        return []
    documents = list(_parsed(sample, file.name))
    envelope = _envelope(documents)
    records = chain.from_iterable(_unwrapped(each, envelope) or [each] for each in documents)
    pointers = {
        ".".join(path): _pointer(path)
        for record in islice(records, SAMPLE_RECORDS)
        for path in _paths(record)
    }
    if any(isinstance(each, dict) and "includes" in each for each in documents):
        pointers["included.author"] = "/included/author"
    return [
        JsonTable(
            file.name,
            tuple(pointers),
            read,
            file.size,
            is_text=True,
            pointers=pointers,
            records=_records_sql(envelope),
        )
    ]


def _taken_apart(chunk: Sequence[str], name: str) -> Iterator[list[str]]:
    """A large document as its records. DuckDB would take quadratic time to split it."""
    for text in chunk:
        parsed = list(_parsed([text], name)) if len(text) > LARGE_CHARACTERS else []
        envelope = _envelope(parsed)
        if envelope is None or "includes" in parsed[0]:
            yield [text]
            continue
        records = _unwrapped(parsed[0], envelope)
        for first in range(0, len(records), BATCH_RECORDS):
            yield list(map(json.dumps, records[first : first + BATCH_RECORDS]))


def _parsed(sample: Sequence[str], name: str) -> Iterator[Any]:
    for text in sample:
        try:
            with suppress(ValueError):  # the scan counts broken lines
                yield json.loads(text)
        except RecursionError as error:
            raise json_values.too_deep(name) from error


def _envelope(documents: Sequence[Any]) -> str | None:
    votes = Counter(
        envelope
        for document in documents
        for envelope in _ENVELOPES
        if _unwrapped(document, envelope) and not {"text", "message", "content"} & set(document)
    )
    return votes.most_common(1)[0][0] if votes else None


def _unwrapped(document: Any, envelope: str | None) -> list[Any]:
    if envelope is None:
        return []
    level = [document]
    for step in envelope.split("."):
        if step == "*":
            level = [item for each in level if isinstance(each, list) for item in each]
        else:
            level = [each[step] for each in level if isinstance(each, dict) and step in each]
    if envelope == "data":  # a stream sends one record at a time
        level = [each if isinstance(each, list) else [each] for each in level]
    return [i for each in level if isinstance(each, list) for i in each if isinstance(i, dict)]


def _paths(record: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(record, dict) and len(above) < PATH_DEPTH:
        for key, value in record.items():
            yield from _paths(value, (*above, key))
    elif above:
        yield above


def _pointer(path: Sequence[str]) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path)


def _records_sql(envelope: str | None) -> str:
    """A document without the envelope, such as an error line, stays as one record."""
    if envelope is None:
        return "FROM batches"
    documents = """(SELECT file, doc AS whole, CASE WHEN json_valid(doc) THEN doc
        WHEN json_valid(without_half_emoji(doc)) THEN without_half_emoji(doc) END AS valid
        FROM batches)"""
    if envelope == "data":
        return _with_includes(documents)
    path = literal("$." + envelope.replace(".*", "[*]") + "[*]")
    return f"""
        SELECT file, unnest(CASE WHEN len(items) > 0 THEN items ELSE [whole] END) AS doc
        FROM (SELECT file, whole, json_extract_string(valid, {path}) AS items FROM {documents})"""


def _with_includes(documents: str) -> str:
    """Twitter's v2 API lists authors, places and retweeted posts beside `data`, by id.

    Each record gets its own under `included`. They are looked up before the page is taken apart,
    or DuckDB would copy the whole page for every record.
    """

    def looked_up(part: int, key: str) -> str:
        # list_select can crash on a place outside the list, so "not found" is the first item.
        items = f"list_concat(['null'], json_at(part[{part}], '$[*]')::VARCHAR[])"
        place = f"coalesce(list_position(ids{part}, {key}), 0) + 1"
        return f"unnest(list_select({items}, list_transform(keys, lambda key: {place})))"

    ids = ", ".join(
        f"list_transform(json_at(part[{n}], '$[*]'), lambda item: json_at(item, '$.id')) AS ids{n}"
        for n in (2, 3, 4)
    )
    return f"""
    WITH parts AS (
        SELECT file, whole, json_extract_string(
            valid, ['$.data', '$.includes.users', '$.includes.places', '$.includes.tweets']) AS part
        FROM {documents}
    ), pages AS (
        SELECT file, part, CASE WHEN part[1] LIKE '[{{%' THEN json_at(part[1], '$[*]')
            WHEN part[1] LIKE '{{"%' THEN [part[1]] ELSE [whole] END AS records
        FROM parts
    ), keyed AS (
        SELECT *, {ids}, list_transform(records, lambda record: json_at(
            record, ['$.author_id', '$.geo.place_id', '$.referenced_tweets'])) AS keys
        FROM pages
    ), paired AS (
        SELECT file, unnest(records) AS record, {looked_up(2, "key[1]")} AS author,
            {looked_up(3, "key[2]")} AS place, {looked_up(4, "retweeted(key[3], 'id')")} AS original
        FROM keyed
    )
    SELECT file, CASE WHEN record LIKE '{{"%' THEN concat(
        '{{"included":{{"author":', coalesce(author, 'null'), ',"place":', coalesce(place, 'null'),
        ',"retweeted":', coalesce(original, 'null'), '}},', record[2:]) ELSE record END AS doc
    FROM paired"""
