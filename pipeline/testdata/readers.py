"""Print what DuckDB and PyArrow read from a table, whole and under filters.

Usage: readers.py PARQUET ARROW_OR_EMPTY [COLUMN OPERATOR VALUE]...
Each line is one filter, the first being none: every reader's digest of the rows, and their number.
"""

import datetime
import hashlib
import sys

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq


def digest(table: pa.Table) -> str:
    columns = [column.cast(pa.string()).fill_null("").to_pylist() for column in table.columns[:9]]
    text = "".join("\t".join(row) + "\n" for row in zip(*columns, strict=True))
    return f"{hashlib.sha256(text.encode()).hexdigest()}:{table.num_rows}"


def main(parquet: str, arrow: str, *words: str) -> None:
    whole = pq.read_table(parquet, page_checksum_verification=True)
    print(pq.read_metadata(parquet).num_row_groups, *(f"{field.name}:{field.type}" for field in whole.schema))
    if arrow and not pa.ipc.open_file(arrow).read_all().equals(whole):
        sys.exit("the Arrow file differs")
    print(digest(whole), digest(duckdb.execute("FROM read_parquet(?)", [parquet]).to_arrow_table()))
    for column, operator, text in zip(words[::3], words[1::3], words[2::3], strict=True):
        value: object = text
        if column == "last_shared":
            value = datetime.date.fromisoformat(text)
        elif column == "same_commits":
            value = int(text)
        query = f"FROM read_parquet(?) WHERE {column} {operator} ?"
        print(digest(pq.read_table(parquet, filters=[(column, operator, value)])), end=" ")
        print(digest(duckdb.execute(query, [parquet, value]).to_arrow_table()))


if __name__ == "__main__":
    main(*sys.argv[1:])
