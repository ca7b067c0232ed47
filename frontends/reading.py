"""From a file to clean text."""

import re
from pathlib import Path

from cognir.frontends.options import Options
from cognir.metamodel.diagnostics import CognirError

_NOT_TEXT = re.compile("[\x00-\x08\udc80-\udcff]")
_SAMPLE = 4096


def read_source(path: Path, options: Options) -> str:
    """A file's text, cleaned. Raises `CognirError` with the cause if it is not to be had."""
    try:
        with path.open("rb") as file:
            # A pipe has no size to ask for, so the read is bounded too.
            _check_size(path.stat().st_size, options)
            data = file.read(path.stat().st_size or options.max_source_bytes + 1)
    except OSError as error:
        raise CognirError(f"cannot read the file: {error.strerror}") from error
    return clean(decode(data, options), options)


def decode(data: bytes, options: Options) -> str:
    _check_size(len(data), options)
    try:
        return data.decode(options.encoding, "surrogateescape")
    except UnicodeError as error:
        raise CognirError(f"this is not {options.encoding} text; check --encoding") from error


def clean(text: str, options: Options) -> str:
    """The text with one kind of line end, and without the marks that editors put at its ends."""
    _check_size(len(text), options)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\n" not in text:
        text = text.replace("\x85", "\n")  # what EBCDIC's line end decodes to
    text = text.removeprefix("\ufeff")
    if "\x1a" in text and not (parts := text.partition("\x1a"))[2].strip("\x1a\n\0 "):
        text = parts[0]
    if _is_garbled(text[:_SAMPLE]):
        raise CognirError(
            f"this is not {options.encoding} text; if it is a program, give its --encoding,"
            " such as cp037 for EBCDIC or utf-16"
        )
    return text


def _is_garbled(sample: str) -> bool:
    # Comments in a legacy encoding are undecodable too, but they come with ASCII spaces and lines.
    unreadable = len(_NOT_TEXT.findall(sample))
    blanks = sample.count(" ") + sample.count("\n")
    return sample.count("\0") * 10 > len(sample) or (unreadable > 4 and unreadable > blanks * 20)


def _check_size(size: int, options: Options) -> None:
    if size > options.max_source_bytes:
        raise CognirError(
            f"the source is larger than {options.max_source_bytes:,} bytes (--max-source-bytes)"
        )
