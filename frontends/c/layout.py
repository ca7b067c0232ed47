"""Where gcc puts the members of a structure or a union on x86-64."""

from dataclasses import dataclass

from cognir.frontends.c.conversions import is_signed
from cognir.metamodel.symbols import Symbol
from cognir.metamodel.types import BitFieldType, RecordType


@dataclass(slots=True)
class Slot:
    """A member to be placed. `natural` is its type's alignment, and `demanded` its own."""

    field: Symbol
    natural: int
    demanded: int
    packed: bool
    width: int | None


def _round_up(value: int, step: int) -> int:
    return -(-value // step) * step


def lay_out(record: RecordType, slots: list[Slot], is_union: bool, least: int, cap: int) -> None:
    """Fills in the record. `least` is its demanded alignment, and `cap` that of `#pragma pack`."""
    bit = extent = 0
    record.alignment = max(least, 1)
    for slot in slots:
        field, width = slot.field, slot.width
        # For a bit-field, the pragma overrides the attribute.
        is_packed = slot.packed and not (cap and width is not None)
        slot.demanded = min(slot.demanded, cap or slot.demanded)
        alignment = max(1 if is_packed else min(slot.natural, cap or slot.natural), slot.demanded)
        bit = 0 if is_union else bit
        if width is None:
            field.offset = _round_up(bit, 8 * alignment) // 8
            bit = 8 * (field.offset + field.type.size)
        else:
            bit = _place_bits(slot, width, bit, tight=slot.packed or bool(cap)) + width
        extent = max(extent, bit)
        if field.name or width is None:
            record.alignment = max(record.alignment, alignment)
            field.overlays = record.fields[0] if is_union and record.fields else None
            record.fields.append(field)
    record.size = _round_up(extent, 8 * record.alignment) // 8


def _place_bits(slot: Slot, width: int, bit: int, tight: bool) -> int:
    """Gives a bit-field its type and offset, and returns its first bit."""
    field, unit = slot.field, 8 * slot.natural
    bit = _round_up(bit, 8 * slot.demanded or 1)
    if not width or (not tight and bit % unit + width > 8 * field.type.size):
        bit = _round_up(bit, unit)
    shift = bit % (8 if tight else unit)
    size = _round_up(shift + width, 8) // 8 if tight else field.type.size
    field.offset = (bit - shift) // 8
    field.type = BitFieldType(size, is_signed(field.type), width, shift)
    return bit
