"""CSV tables, as Phonbench writes them and as people and spreadsheets save them."""

import csv
import io
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import islice
from pathlib import Path

import polars as pl
import polars.selectors as cs

from phonbench.errors import InputError
from phonbench.formats.files import read_bytes, read_text, written

UNITS = ("_hz", "_db", "_s", "_ms")
KEY_COLUMNS = ("id", "file", "time_s")
MISSING = ["", "na", "n/a", "nan", "null", "none", "-", "–", "—", "?", "#n/a", "--undefined--"]
MOST_TITLE_ROWS = 50
_PLACES = {("_hz",): 1, ("_db", "_cm"): 2, ("_ms",): 3, ("_p", "confidence", "doubt"): 4, ("_s",): 6}
_FORMULA = r"'*(?:[=+\-\t\r][\s\S]|@[\s\S]*[(|!])"  # SAMPA's @: and @U can call nothing


def has_unit(column: str) -> bool:
    return column.endswith(UNITS)


def path_from(table: Path, recording: Path) -> str:
    """How a table names a recording: relative to itself where it can, without following links."""
    try:
        name = Path(os.path.relpath(recording, table.parent))
    except ValueError:  # on another drive
        name = recording.absolute()
    if not (table.parent / name).exists():  # ".." out of a linked folder leads elsewhere
        name = recording.absolute()
    return f"./{name.as_posix()}" if re.match(_FORMULA, name.as_posix()) else name.as_posix()


def write_csv(parts: pl.DataFrame | Iterable[pl.DataFrame], path: Path) -> None:
    """Write the parts of one table as they come. The file appears only when it is whole."""
    with written(path) as file:
        for index, part in enumerate([parts] if isinstance(parts, pl.DataFrame) else parts):
            file.write(csv_of(part, first=index == 0))


def csv_of(part: pl.DataFrame, *, first: bool = True) -> bytes:
    """Without the byte order mark, Excel misreads IPA."""
    buffer = io.BytesIO()
    _as_plain_cells(part).write_csv(buffer, include_bom=first, include_header=first, float_scientific=False)
    return buffer.getvalue()


def rounded(table: pl.DataFrame) -> pl.DataFrame:
    """Numbers to the places that their units deserve."""
    return table.with_columns((cs.float() & cs.ends_with(*ends)).round(places) for ends, places in _PLACES.items())


def _as_plain_cells(table: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe keeps a spreadsheet from running text as a formula; `read_table` takes it off again."""
    table = table.rename(lambda name: re.sub(f"^({_FORMULA})", r"'\1", name))
    return table.with_columns(cs.string().str.replace(f"^({_FORMULA})", "'$1"), cs.float().fill_nan(None))


def read_table(
    path: Path,
    *,
    keys: Collection[str] = KEY_COLUMNS,
    aliases: Mapping[str, str] | None = None,
    is_number: Callable[[str], bool] = has_unit,
) -> pl.DataFrame:
    """Columns that end in a unit become numbers, and all others stay text.

    Names are put in lower case, then renamed by `aliases`. The header is the first row that names one of `keys`.
    """

    def name_of(cell: str) -> str:
        return (aliases or {}).get(name := _column_name(cell), name)

    if path.suffix.lower() == ".parquet":
        return _read_parquet(path, name_of, is_number)
    text = read_text(path).replace("\x1a", "")
    try:
        separator, header_row = _find_header(text, path, keys, name_of)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
        header, *rows = ((reader.line_num, row) for row in islice(reader, header_row, None))
    except csv.Error as error:
        raise InputError(f"{path}: not a readable table: {error}") from error
    names = [name_of(cell) for cell in header[1]]
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise InputError(f"{path}: more than one column is named {repeated[0]!r}")
    rows = [(line, row) for line, row in rows if "".join(row).strip() and row != header[1]]
    for line, row in rows:
        if "".join(row[len(names) :]).strip():
            raise InputError(f"{path}: line {line} has {len(row)} cells, but the header has {len(names)}")
        row += [""] * (len(names) - len(row))
    lines, columns = [line for line, _ in rows], []
    for index, name in enumerate(names):
        if name:
            cells = pl.Series(name, [row[index] for _, row in rows], pl.String).str.strip_chars()
            columns.append(_numbers(cells, separator, lines, path) if is_number(name) else _texts(cells))
    return pl.DataFrame(columns)


def _read_parquet(path: Path, name_of: Callable[[str], str], is_number: Callable[[str], bool]) -> pl.DataFrame:
    try:
        table = pl.read_parquet(read_bytes(path)).rename(name_of)
        table = table.cast({name: pl.Float64 if is_number(name) else pl.String for name in table.columns})
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{path}: not a readable table: {error}") from error
    return table.with_columns(pl.when(cs.float().is_finite()).then(cs.float()), cs.string().replace("", None))


def _column_name(cell: str) -> str:
    return re.sub(r"[\s(\[-]+", "_", re.sub(r"[)\]]", "", cell).strip().lower())  # "F1 (Hz)" is f1_hz


def _find_header(text: str, path: Path, keys: Collection[str], name_of: Callable[[str], str]) -> tuple[str, int]:
    """The separator, and how many rows stand above the first one that names a key column."""
    found = []
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator, skipinitialspace=True)
        for index, row in enumerate(islice(rows, MOST_TITLE_ROWS)):
            if any(name_of(cell) in keys for cell in row):
                found.append((len(row), separator, index))
                break
    if not found:
        raise InputError(f"{path}: no header row with a column named {' or '.join(keys)}")
    return max(found, key=lambda candidate: candidate[0])[1:]


def _texts(cells: pl.Series) -> pl.Series:
    return cells.str.replace(f"^'({_FORMULA})", "$1").replace("", None)


def _numbers(cells: pl.Series, separator: str, lines: list[int], path: Path) -> pl.Series:
    def refuse(flagged: pl.Series, cause: str) -> InputError:
        row = flagged.arg_true()[0]
        return InputError(f"{path}: line {lines[row]}, column {cells.name}: {cells[row]!r} {cause}")

    missing = cells.str.to_lowercase().is_in(MISSING)
    plain = cells.str.replace("−", "-").str.replace_all(r"(\d)[ \x{a0}\x{202f}'’](\d{3})", "$1$2")
    pointed = plain.str.contains(r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$")
    if (pointed & plain.str.contains(",")).any() and (pointed == plain.str.contains(".", literal=True)).all():
        plain = plain.str.replace_all(".", "", literal=True).str.replace(",", ".")  # 1.250,5
    if (commas := plain.str.contains(",", literal=True)).any():
        grouped = plain.str.contains(r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$")
        if plain.str.contains(".", literal=True).any():
            if (commas & ~grouped).any() or not (separator == "," or (grouped & plain.str.contains(r"\.")).any()):
                raise refuse(commas, "has a comma, but this column also has decimal points; use one or the other")
            plain = plain.str.replace_all(",", "")
        elif (commas == grouped).all() and not cells.name.endswith("_s"):
            raise refuse(commas, "could have a decimal comma or a thousands comma; write it without the comma")
        else:
            plain = plain.str.replace(",", ".")
    elif cells.name.endswith("_hz") and separator == ";":
        grouped = plain.str.contains(r"^[1-9]\d?\.\d{3}$")
        if grouped.any() and (grouped == plain.str.contains(".", literal=True)).all():
            raise refuse(grouped, "looks like thousands with a point between; write it without the point")
    numbers = plain.cast(pl.Float64, strict=False)
    if (unread := ~missing & ~numbers.is_finite().fill_null(False)).any():
        raise refuse(unread, "is not a number")
    return numbers.set(missing, None)
