"""Rows as JSON Lines or Parquet, with one type in each column, as `datasets` needs."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

Key = str | int | None

# In bytes of JSON. Python's objects take ten times that, so a group is converted in batches.
_ROW_GROUP_BYTES = 8 * 2**20
_BATCH_BYTES = 2**18

compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def json_line(row: dict[str, Any]) -> bytes:
    cells = (
        f'"{name}":{_token_list(value) if name == "sbt" else compact_json(value)}'
        for name, value in row.items()
    )
    return f"{{{','.join(cells)}}}\n".encode()


def _token_list(tokens: list[str]) -> str:
    """No token holds a space, and one long string is encoded far faster than many short ones."""
    return "[" + json.dumps(" ".join(tokens)).replace(" ", '","') + "]" if tokens else "[]"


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
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _groups(lines, _ROW_GROUP_BYTES):
            # pyarrow's own JSON reader refuses a very long row.
            batches = [
                pa.RecordBatch.from_pylist(list(map(json.loads, batch)), schema)
                for batch in _groups(group, _BATCH_BYTES)
            ]
            writer.write_table(pa.Table.from_batches(batches))


def _groups(lines: Iterable[bytes], least_bytes: int) -> Iterator[list[bytes]]:
    group, size = [], 0
    for line in lines:
        group.append(line)
        size += len(line)
        if size >= least_bytes:
            yield group
            group, size = [], 0
    if group:
        yield group
