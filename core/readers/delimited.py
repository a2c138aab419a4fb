"""CSV and its relatives: the dialect from a sample, the rows from Arrow's streaming parser."""

from __future__ import annotations

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv as arrow_csv

from ..errors import CrossingsError
from ..sql import literal
from .files import InputFile
from .headers import DATE, HEADER_SEARCH_ROWS, Vocabulary, column_names, find_header
from .raw import Progress, RawTable, Reason
from .rows import batches_of

MAX_ROW_BYTES = 1 << 20
MAX_COLUMNS = 5_000
SAMPLE_CHARACTERS = 1 << 17

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    padded: bool = False  # a space follows each separator
    backslash: bool = False  # quotes inside a cell are written \" and not ""

    def reader(self, lines: Any, strict: bool = False) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            escapechar="\\" if self.backslash else None,
            strict=strict,
        )

    def rows(self, sample: str, strict: bool = False) -> Iterator[list[str]]:
        yield from self.reader(_lines(sample), strict)


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def read_delimited(
    file: InputFile, vocabulary: Vocabulary, chosen_encoding: str, headers: dict[str, Dialect]
) -> list[RawTable]:
    """`headers` gathers the first lines that proved to be one, which spares a folder the search."""
    encoding = file.encoding(chosen_encoding)
    with file.open_text(encoding) as (text, _):
        sample = text.read(SAMPLE_CHARACTERS).replace("\0", " ").removeprefix("\ufeff")
    if not sample.strip():
        return []
    line = sample.partition("\n")[0]
    known = None if '"' in sample else headers.get(line)
    dialect = known or _dialect(sample, vocabulary)
    rows = list(islice(dialect.rows(sample), (1 if known else 4) * HEADER_SEARCH_ROWS))
    header, names, first = find_header(rows[:2] if known else rows, vocabulary)
    if header == 0 and '"' not in sample:
        headers[line] = dialect
    names = names or [""] * len(rows[first])
    if len(names) > MAX_COLUMNS:
        raise CrossingsError(
            f"{file.name} has more than {MAX_COLUMNS:,} columns.", "Check that it is a table."
        )
    width = _width(names, rows[first:])
    counting = dialect.reader(_lines(sample))
    list(islice(counting, first))
    swallowed = _swallowed_row(rows[first:], width, dialect)
    body = _Body(file, encoding, dialect, counting.line_num, width, swallowed, Counter())
    problem = "NULL"
    if swallowed:
        tests = " OR ".join(
            f"contains(f{n}, chr(10)) AND regexp_matches(f{n}, {literal(swallowed)})"
            for n in _places_of_text(rows[first:], width)
        )
        problem = f"CASE WHEN {tests} THEN {Reason.OPEN_QUOTE.sql} END"
    columns = column_names(names[:width], width)
    return [
        RawTable(
            file.name,
            columns,
            body.read,
            file.size,
            is_text=True,
            problem=problem,
            sample=rows[first:],
            has_header=header is not None,
            unparsed=body.unparsed,
        )
    ]


def _dialect(sample: str, vocabulary: Vocabulary) -> Dialect:
    """The separator that yields the best header, and the quoting that the rows bear out."""

    def best_header(separator: str) -> tuple[tuple[int, int], list[str]]:
        rows = islice(Dialect(separator).rows(sample), HEADER_SEARCH_ROWS)
        return max(((vocabulary.score(row), row) for row in rows), key=lambda pair: pair[0])

    headers = {each: best_header(each) for each in _SEPARATORS if each in sample}
    if not headers:
        return Dialect(_NO_SEPARATOR)
    separator = max(headers, key=lambda each: headers[each][0])
    header = headers[separator][1]
    if len(header) == 1:
        return Dialect(_NO_SEPARATOR)
    usual = Dialect(separator, padded=all(cell.startswith(" ") for cell in header[1:]))
    if '"' not in sample or _is_well_formed(usual, sample):
        return usual
    escaped, bare = replace(usual, backslash=True), replace(usual, quoted=False)
    if '\\"' in sample and _is_well_formed(escaped, sample):
        return escaped

    def fitting(dialect: Dialect) -> int:
        return sum(len(row) == len(header) for row in dialect.rows(sample))

    # A stray quotation mark in a file that quotes nothing is just a character.
    quotes_cells = any(
        len(row) > len(header) or any(re.fullmatch('".*"', cell) for cell in row[:-1])
        for row in bare.rows(sample)
    )
    return bare if not quotes_cells and fitting(bare) >= fitting(usual) else usual


def _is_well_formed(dialect: Dialect, sample: str) -> bool:
    try:
        list(dialect.rows(sample, strict=True))
    except csv.Error as error:
        return "end of data" in str(error) and len(sample) >= SAMPLE_CHARACTERS - 1
    return True


def _width(header: Sequence[str], rows: Sequence[Sequence[str]]) -> int:
    """The header's width, unless it or the rows merely end in a spare separator."""
    widths = Counter(len(row) for row in rows if "".join(row).strip())
    usual = widths.most_common(1)[0][0] if widths else len(header)
    spare = [*header[usual:], *(cell for row in rows for cell in row[len(header) : usual])]
    return len(header) if "".join(spare).strip() else usual


def _places_of_text(rows: Sequence[Sequence[str]], width: int) -> list[int]:
    """The columns in which a quotation mark could stand: not those of numbers and dates."""
    columns = ("".join(row[n] for row in rows if n < len(row)) for n in range(width - 1))
    return [
        *(n for n, cells in enumerate(columns) if re.search(r"[^-+\d.,:/ TZ]", cells)),
        width - 1,
    ]


def _swallowed_row(rows: Sequence[Sequence[str]], width: int, dialect: Dialect) -> str | None:
    """A pattern for a whole row inside a cell, which is what an unclosed quote leaves."""
    dated = (n for row in rows[:5] for n, cell in enumerate(row[:width]) if re.match(DATE, cell))
    place = next(dated, None)
    if place is None or not dialect.quoted or not 3 <= width <= 1_000:
        return None
    separator = f"[{dialect.separator}]"
    cell = rf"[^{dialect.separator}\r\n]*"
    before, after = f"(?:{cell}{separator}){{{place}}}", f"(?:{separator}{cell})"
    return rf'\n{before} ?"?{DATE}{cell}{after}{{{width - 1 - place}}}'


@dataclass(frozen=True)
class _Body:
    """The rows below the header."""

    file: InputFile
    encoding: str
    dialect: Dialect
    skipped_lines: int
    width: int
    swallowed: str | None
    unparsed: Counter[Reason]

    def read(self, _: Sequence[int], progress: Progress) -> Iterator[pa.RecordBatch]:
        return self._by_python(progress) if self.dialect.padded else self._by_arrow(progress)

    def _by_python(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        """Arrow cannot skip the space between a separator and a quote."""
        with self.file.explained(csv.Error), self.file.open_text(self.encoding) as (text, done):
            rows = self.dialect.reader(islice(text, self.skipped_lines, None))
            for batch in batches_of(rows, self.width, self.unparsed):
                progress(done())
                yield batch

    def _by_arrow(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        names = [f"f{place}" for place in range(self.width)]
        misfits: list[str] = []

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            misfits.append(row.text)
            return "skip"

        is_utf8 = codecs.lookup(self.encoding).name.startswith("utf-8")
        reading = arrow_csv.ReadOptions(
            column_names=names,
            skip_rows=self.skipped_lines,
            block_size=MAX_ROW_BYTES,
            encoding="utf8" if is_utf8 else self.encoding,
            use_threads=False,
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self.dialect.separator,
            quote_char='"' if self.dialect.quoted else False,
            escape_char="\\" if self.dialect.backslash else False,
            newlines_in_values=True,
            invalid_row_handler=set_aside,
        )
        converting = arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()),
            null_values=[""],
            strings_can_be_null=True,
        )
        with self.file.open() as (stream, done):
            try:
                for batch in arrow_csv.open_csv(stream, reading, parsing, converting):
                    progress(done())
                    yield batch
                    yield from self._rescued(misfits)
            except pa.ArrowInvalid as error:
                self._explain(str(error))
        yield from self._rescued(misfits)

    def _rescued(self, misfits: list[str]) -> Iterator[pa.RecordBatch]:
        lines = [misfits.pop() for _ in range(len(misfits))][::-1]
        if self.swallowed and any(re.search(self.swallowed, line) for line in lines):
            raise open_quote(self.file.name)
        with self.file.explained(csv.Error):
            rows = [next(self.dialect.rows(line.replace("\0", " ")), []) for line in lines]
        yield from batches_of(rows, self.width, self.unparsed)

    def _explain(self, error: str) -> None:
        """Arrow's own messages quote the row, which may be personal, so none is passed on."""
        if "Empty CSV" in error or "Could not skip initial" in error:
            return  # a header and nothing else
        if "straddl" in error:
            raise CrossingsError(
                f"{self.file.name} has a row longer than {MAX_ROW_BYTES >> 20} MB.",
                "Look for a quotation mark that is never closed.",
            )
        raise self.file.wrong_encoding()


def open_quote(name: str, where: str = "") -> CrossingsError:
    return CrossingsError(
        f"{name} has {Reason.OPEN_QUOTE.value}{where}, so one cell swallows the rows below it.",
        "Remove that quotation mark, or export the table again.",
    )
