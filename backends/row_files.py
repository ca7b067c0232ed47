"""Rows as JSON Lines or Parquet, with one type in each column, as `datasets` needs."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import Any

Key = str | int | None

_ROW_GROUP_BYTES = 8 * 2**20

compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def as_text(key: object) -> str:
    """No column of text can hold the stray bytes of a file's name, so they are spelled out."""
    return str(key).encode("utf-8", "backslashreplace").decode()


@dataclass(slots=True)
class KeyColumn:
    """`index` or `label`. It holds integers if every value is one, and otherwise text."""

    has_integers: bool = False
    has_text: bool = False

    def note(self, key: Key) -> None:
        if type(key) is int and -(2**63) <= key < 2**63:
            self.has_integers = True
        elif key is not None:
            self.has_text = True

    def value(self, key: Key) -> Key:
        return as_text(key) if key is not None and (self.has_text or type(key) is str) else key


def write_parquet(
    file: Any, lines: Iterable[bytes], columns: Iterable[str], integer_keys: Iterable[str]
) -> None:
    """Write rows that are given as JSON Lines."""
    import pyarrow as pa
    from pyarrow import json as arrow_json
    from pyarrow import parquet

    types = {
        **dict.fromkeys(integer_keys, pa.int64()),
        **dict.fromkeys(("start_line", "end_line", "length"), pa.int32()),
        **dict.fromkeys(("sbt", "nodes", "edge_kind"), pa.list_(pa.string())),
        "input_ids": pa.list_(pa.int32()),
        "attention_mask": pa.list_(pa.int8()),
        "edge_index": pa.list_(pa.list_(pa.int32())),
    }
    schema = pa.schema([(name, types.get(name, pa.string())) for name in columns])
    parsing = arrow_json.ParseOptions(explicit_schema=schema)
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _row_groups(lines):
            reading = arrow_json.ReadOptions(use_threads=False, block_size=len(group))
            writer.write_table(arrow_json.read_json(BytesIO(group), reading, parsing))


def _row_groups(lines: Iterable[bytes]) -> Iterator[bytearray]:
    group = bytearray()
    for line in lines:
        group += line
        if len(group) >= _ROW_GROUP_BYTES:
            yield group
            group = bytearray()
    if group:
        yield group
