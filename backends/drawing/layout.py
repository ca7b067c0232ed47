"""The view `layout`: each record's fields, their offsets, and the bytes that they share."""

from collections.abc import Iterator

from cognir.analysis.navigation import Navigator
from cognir.backends.drawing.captions import Captions
from cognir.backends.drawing.diagram import Box, Diagram, Focus, Row, shorten
from cognir.backends.drawing.folding import unfold
from cognir.backends.notation import describe_type, name_of
from cognir.metamodel import types
from cognir.metamodel.diagnostics import plural
from cognir.metamodel.symbols import Origin, Storage, Symbol, SymbolKind
from cognir.metamodel.traversal import linked_symbols, walk

_ROWS_A_NODE = 3
_LEAST_ROWS = 6


def layout_diagram(captions: Captions, focus: Focus) -> Diagram:
    diagram = Diagram(captions.title("Storage layout", focus), "tiles")
    symbols = _chosen(captions, focus)
    records = list({id(_record(s)): s for s in reversed(symbols) if _fields(s)}.values())[::-1]
    others = [s for s in symbols if not _fields(s) and s.kind is not SymbolKind.TYPE]
    room = focus.max_nodes * _ROWS_A_NODE
    drawn = records[: max(room // _LEAST_ROWS, 1)]
    sizes = [_size(record) for record in drawn] + [len(others)] * bool(others)
    share = _fair_share(sizes, room)
    folded = False
    for record in drawn:
        shown = unfold(record, _fields, share, focus.depth)
        total = _record(record).size
        folded |= sum(shown.values()) < _size(record)
        rows = list(_rows(record, shown, 0, total, 0))
        title = name_of(record) + (f" over {name_of(record.overlays)}" if record.overlays else "")
        each = " each" * isinstance(record.type, types.ArrayType)
        note = f"{plural(total, 'byte')}{each}, {captions.place(record)}"
        diagram.add(Box("table", shorten(title, 70), note, rows, record))
    for title, rest in (("Other records", records[len(drawn) :]), ("Variables", others)):
        if rest:
            rows = [_row(symbol, "", str(symbol.type.size or "")) for symbol in rest[:share]]
            rows += [Row(f"… {len(rest) - share:,} more", kind="quiet")] * (len(rest) > share)
            folded |= len(rest) > share or rest is not others
            diagram.add(Box("table", title, "with sizes in bytes", rows))
    if focus.symbol:
        _mark(diagram, captions.navigator.symbols(focus.symbol))
    diagram.notes.append(
        "Each field follows its offset. Its bar is its place in the record; an overlay's is amber."
        if records
        else "There are no records here."
    )
    if folded:
        diagram.notes.append(
            "Some fields are folded, counted after each +."
            " Open a record or a group with --symbol NAME, or all with a larger --max-nodes."
        )
    return diagram


def _mark(diagram: Diagram, symbols: list[Symbol]) -> None:
    for box in diagram.boxes:
        for row in box.rows:
            if row.subject in symbols:
                row.kind, row.text = "chosen", f"{row.text} ◂"


def _chosen(captions: Captions, focus: Focus) -> list[Symbol]:
    navigator = captions.navigator
    if focus.symbol:
        return [s if _fields(s) else s.parent or s for s in navigator.symbols(focus.symbol)]
    symbols = [s for s in navigator.own_symbols if _is_laid_out(s, navigator)]
    if focus.function or focus.line:
        used = {s.root for node in walk(captions.root(focus)) for s in linked_symbols(node)}
        return [symbol for symbol in symbols if symbol in used]
    # Functions' own numbers and pointers would drown the rest.
    is_short = len(symbols) <= focus.max_nodes // 2
    return [s for s in symbols if is_short or _fields(s) or s.storage is not Storage.AUTOMATIC]


def _is_laid_out(symbol: Symbol, navigator: Navigator) -> bool:
    if symbol.origin is not Origin.DECLARED or symbol.parent:
        return False
    if symbol.kind is SymbolKind.VARIABLE:
        return symbol.storage is not Storage.EXTERNAL or symbol in navigator.declared
    return symbol.kind is SymbolKind.TYPE and navigator.place(symbol).path == navigator.unit.path


def _record(symbol: Symbol) -> types.Type:
    held = symbol.type
    while isinstance(held, types.ArrayType):
        held = held.element
    return held


def _fields(symbol: Symbol) -> list[Symbol]:
    held = _record(symbol)
    return held.fields if isinstance(held, types.RecordType) else []


def _size(symbol: Symbol) -> int:
    """How many fields lie under a symbol, counting those of one record type once."""
    seen, pending = {symbol}, [symbol]
    while pending:
        fresh = [field for field in _fields(pending.pop()) if field not in seen]
        seen.update(fresh)
        pending += fresh
    return len(seen) - 1


def _fair_share(sizes: list[int], room: int) -> int:
    """The most rows that any one box may have. What a small box leaves goes to the others."""
    for position, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - position)
        if size > share:
            return max(share, _LEAST_ROWS)
        room -= size
    return max(sizes, default=0) + room


def _row(symbol: Symbol, indent: str, before: str) -> Row:
    is_group = isinstance(symbol.type, types.RecordType)
    kind = plural(symbol.type.size, "byte") if is_group else describe_type(symbol.type)
    return Row(indent + shorten(name_of(symbol), 36), before, shorten(kind, 26), subject=symbol)


def _rows(
    group: Symbol, shown: dict[Symbol, int], base: int, total: int, level: int
) -> Iterator[Row]:
    fields, count, indent = _fields(group), shown.pop(group, 0), "  " * level
    scale, filled = 1 / (total or 1), base

    def gap(stop: int) -> Iterator[Row]:
        if filled < stop:
            bar = filled * scale, stop * scale
            yield Row(
                f"{indent}padding", str(filled), plural(stop - filled, "byte"), bar, "padding"
            )

    for field in fields[:count]:
        start, stop = base + field.offset, base + field.offset + field.type.size
        yield from gap(start)
        filled = max(filled, stop)
        row = _row(field, indent, str(start))
        row.bar = start * scale, stop * scale
        row.kind = "overlay" if field.overlays else "group" if _fields(field) else ""
        yield row
        if shown.get(field):
            yield from _rows(field, shown, start, total, level + 1)
        elif _fields(field):
            row.text += f" +{_size(field):,}"
    if count < len(fields):
        yield Row(f"{indent}… +{len(fields) - count:,}", kind="quiet")
    else:
        yield from gap(base + _record(group).size)
