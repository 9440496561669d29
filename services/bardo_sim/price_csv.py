"""Real prices from a CSV file: a column of times, and a column of prices."""

import csv
import json
import math
import re
from pathlib import Path

from bardo_proto.errors import BardoError, Refused
from bardo_proto.events.timestamps import to_seconds
from bardo_sim.market import Quote

_PRICE_HEADINGS = ("price", "close")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{10,}")
_DECIMAL_COMMA = re.compile(r"(\d+|\d{1,3}(\.\d{3})+),(\d{1,2}|\d{4,})|(0|\d{4,}),\d{3}")
_THOUSANDS_COMMA = re.compile(r"\d{1,3}(,\d{3})+\.\d+")
_EXPECTED = "expected rows such as `2023-08-17 21:30:00,1713.04`"


def read_prices(path: Path) -> list[Quote]:
    """The price is the column headed `price` or `close`, or else the one beside the time."""
    rows = _rows(path)
    first = next((at for at, (_, row) in enumerate(rows) if _time_column(row) is not None), None)
    if first is None:
        raise BardoError(f"{path} holds no prices: {_EXPECTED}")
    time_at = _time_column(rows[first][1]) or 0
    headings = [cell.lower() for cell in rows[first - 1][1]] if first else []
    beside = time_at + 1 if any(rows[first][1][time_at + 1 :]) else time_at - 1
    price_at = next((headings.index(h) for h in _PRICE_HEADINGS if h in headings), beside)
    if price_at < time_at and time_at > 1 and price_at == beside:
        raise BardoError(f"{path}: which column is the price? Head it `price`")
    quotes = []
    for number, row in rows[first:]:
        try:
            quotes.append(Quote(_time(row[time_at]), _price(row[price_at])))
        except (ValueError, IndexError) as error:
            cause = "a column is missing" if isinstance(error, IndexError) else error
            raise BardoError(f"{path}, line {number}: {cause}; {_EXPECTED}") from None
    if len({quote.time for quote in quotes}) < 2:
        raise BardoError(f"{path} needs prices at two different times, at least")
    return sorted(quotes, key=lambda quote: quote.time)


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    data = path.read_bytes()
    lines = data.decode(json.detect_encoding(data), errors="replace").splitlines()
    sample = next((line for line in lines[len(lines) // 2 :] + lines if _DATE.search(line)), "")
    reader = csv.reader(lines, delimiter=next((d for d in "\t;|" if d in sample), ","))
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise BardoError(f"{path}, line {reader.line_num}: {error}") from None
    return [(number, row) for number, row in rows if any(row) and not row[0].startswith("#")]


def _time_column(row: list[str]) -> int | None:
    if sum(map(bool, row)) < 2:
        return None
    return next((at for at, cell in enumerate(row) if _DATE.match(cell)), None)


def _time(cell: str) -> float:
    try:
        seconds = (
            to_seconds(cell.removesuffix(" UTC").replace("/", "-")) if _DATE.match(cell) else None
        )
    except Refused:
        seconds = None
    if seconds is None:
        raise ValueError(f"{cell[:40]!r} is not an ISO or Unix time")
    return seconds


def _price(cell: str) -> float:
    digits = re.sub(r"[\s$€£']", "", cell)
    if _DECIMAL_COMMA.fullmatch(digits):
        digits = digits.replace(".", "").replace(",", ".")
    elif _THOUSANDS_COMMA.fullmatch(digits):
        digits = digits.replace(",", "")
    try:
        price = float(digits)
    except ValueError:
        price = math.nan
    if not 1e-30 < price < 1e30:
        raise ValueError(f"{cell[:40]!r} is not plainly a price above zero")
    return price
