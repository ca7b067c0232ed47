"""From a program's file to its tokens, with COPY, EXEC SQL INCLUDE and REPLACE carried out."""

from dataclasses import dataclass, field
from pathlib import Path

from cognir.frontends.cobol.commentary import strip_commentary
from cognir.frontends.cobol.cursor import Cursor, Mistake, close
from cognir.frontends.cobol.directives import Directives
from cognir.frontends.cobol.formats import guess_format, split_cards
from cognir.frontends.cobol.library import built_in, find_member
from cognir.frontends.cobol.lines import Lines, join_floating_continuations
from cognir.frontends.cobol.replacing import Replacement, Replacer, check_size, read_replacements
from cognir.frontends.cobol.tokens import Tokens
from cognir.frontends.options import Options
from cognir.frontends.reporter import LimitExceeded, Reporter
from cognir.metamodel.diagnostics import CognirError
from cognir.metamodel.source import SourceFile, Span

_BEFORE_INCLUDE = (["EXEC", "SQL"], ["+", "+"])
_TOKENS_PER_READING = 1000  # as many as take the same time
_AFTER_REPLACE = {"==", "ALSO", "LAST", "OFF", "LEADING", "TRAILING"}


@dataclass(slots=True)
class _Text:
    """A file's tokens and the members between them. Its size is known before anything is copied."""

    size: int = 0
    parts: "list[Tokens | tuple[_Text, list[Replacement]]]" = field(default_factory=list)


class Copier:
    """`incomplete` says whether some member was not to be had. `vocabulary` has every word."""

    def __init__(self, reporter: Reporter, options: Options) -> None:
        self.reporter, self.options = reporter, options
        self.directives = Directives(reporter, options.defines)
        self.incomplete = False
        self.vocabulary: set[str] = set()
        # A member is read once for each version of what the directives define.
        self._members: dict[tuple[str, str, Path, int], _Text | None] = {}
        self._texts: dict[tuple[Path, int], _Text] = {}
        self._files: dict[Path, SourceFile] = {}
        self._open: list[Path] = []

    def program(self) -> Tokens:
        file = self.reporter.sources.files[0]
        file.text = split_cards(file.text)
        tokens = self._spliced(self._read(file, self._format(file.text, None)))
        self.directives.finish()
        return close(self._replaced(tokens) if "REPLACE" in self.vocabulary else tokens, 0)

    def built_in(self, name: str) -> Tokens:
        return close(self._spliced(self._read_built_in(name)), 0)

    def _read_built_in(self, name: str) -> _Text:
        return self._read(self.reporter.sources.add(f"<{name}>", built_in()[name]), "FREE")

    def _format(self, text: str, includer: str | None) -> str:
        if self.options.source_format == "auto":
            return guess_format(text, includer)
        return includer or self.options.source_format.upper()

    def _read(self, file: SourceFile, format: str) -> _Text:
        text, lines = _Text(), Lines(file, format, self.directives)
        for tokens in lines.passages(self.options.max_file_tokens + 1):
            self._add(text, tokens, file, lines.format)
        return text

    def _add(self, text: _Text, tokens: Tokens, file: SourceFile, format: str) -> None:
        limit = self.options.max_file_tokens
        check_size(text.size + len(tokens), limit, (file.base, file.base))
        vocabulary = set(tokens.words)
        tokens = strip_commentary(tokens, vocabulary)
        if "-" in vocabulary:
            join_floating_continuations(tokens)
        self.vocabulary |= vocabulary
        starts = tokens.positions("COPY") if "COPY" in vocabulary else []
        if "INCLUDE" in vocabulary:
            before = (at - 2 for at in tokens.positions("INCLUDE"))
            starts += [at for at in before if tokens.words[at : at + 2] in _BEFORE_INCLUDE]
        text.size += len(tokens)
        if not starts:
            text.parts.append(tokens)
            return
        count, cursor = len(tokens), Cursor(close(tokens, file.base), self.reporter)
        for start in sorted(starts):
            if start >= cursor.at:
                text.parts.append(tokens[cursor.at : start])
                cursor.at = start
                self._copy(cursor, text, Path(file.path), format)
                check_size(text.size, limit, tokens.spans[start])
        text.parts.append(tokens[cursor.at : count])

    def _copy(self, cursor: Cursor, text: _Text, includer: Path, format: str) -> None:
        """COPY name [OF library] [SUPPRESS] [REPLACING ...] . | EXEC SQL INCLUDE name END-EXEC"""
        first, library, replacements = cursor.at, "", []
        try:
            if cursor.accept_phrase("EXEC", "SQL", "INCLUDE"):
                name = cursor.unbroken()
                cursor.expect("END-EXEC")
            elif cursor.accept_phrase("+", "+", "INCLUDE"):
                name = cursor.unbroken()
            else:
                cursor.at += 1
                name = cursor.unbroken()
                if cursor.accept_any("OF", "IN"):
                    library = cursor.unbroken().strip("\"'")
                cursor.skip("SUPPRESS", "PRINTING")
                if cursor.accept("REPLACING"):
                    replacements = read_replacements(cursor)
                if not cursor.accept("."):
                    self.reporter.warning(cursor.span(first), "COPY should end with a period")
        except Mistake as mistake:
            cursor.report(mistake)
            cursor.skip_to((".",))
            cursor.accept(".")
            self.incomplete = True
            return
        key = name.strip("\"'").replace("\\", "/"), library, includer, self.directives.version
        if key not in self._members:
            self._members[key] = self._member(*key[:3], format, cursor.span(first))
        if member := self._members[key]:
            text.parts.append((member, replacements))
            text.size += member.size
        else:
            self.incomplete = True

    def _member(
        self, name: str, library: str, includer: Path, format: str, span: Span
    ) -> _Text | None:
        program = Path(self.reporter.sources.files[0].path)
        lookups, request = self.reporter.sources.lookups, (name, library, str(includer))
        try:
            found = lookups[request] = find_member(name, library, includer, program, self.options)
        except CognirError as error:
            lookups[request] = str(error)
            self.reporter.error(span, f"copybook {name}: {error}")
            return None
        if not found:
            if name.upper() in built_in():
                return self._read_built_in(name.upper())
            self.reporter.warning(span, f"copybook {name} was not found; give its folder with -I")
            return None
        path, source = found[0].resolve(), split_cards(found[1])
        depth = self.options.max_include_depth
        if path in self._open or len(self._open) >= depth:
            cause = f"{name} copies itself, so " if path in self._open else ""
            raise LimitExceeded(
                span, f"{cause}COPY is nested more than {depth} deep (--max-include-depth)"
            )
        if path not in self._files:
            self._files[path] = self.reporter.sources.add(str(found[0]), source)
        if (key := (path, self.directives.version)) not in self._texts:
            rereadings = len(self._texts) - len(self._files)
            check_size(rereadings * _TOKENS_PER_READING, self.options.max_file_tokens, span)
            self._open.append(path)
            self._texts[key] = self._read(self._files[path], self._format(source, format))
            self._open.pop()
        return self._texts[key]

    def _spliced(self, text: _Text) -> Tokens:
        if len(text.parts) == 1 and isinstance(whole := text.parts[0], Tokens):
            return whole
        tokens = Tokens()
        self._splice(text, Replacer(), tokens)
        return tokens

    def _splice(self, text: _Text, replacer: Replacer, tokens: Tokens) -> None:
        """Text is replaced once, and a member's own REPLACING is tried before its includers'."""
        limit = self.options.max_file_tokens
        for part in text.parts:
            if not isinstance(part, Tokens):
                replacer.push(part[1])
                self._splice(part[0], replacer, tokens)
                replacer.pop()
            elif part := replacer.replace(part, limit):
                # Tokens of two files must never seem to touch.
                part.gaps[0] = part.gaps[0] or " "
                tokens.extend(part)
                check_size(len(tokens), limit, part.spans[0])

    def _replaced(self, tokens: Tokens) -> Tokens:
        """REPLACE {[ALSO] replacements | [LAST] OFF} ."""
        count, limit = len(tokens), self.options.max_file_tokens
        cursor, result = Cursor(close(tokens, 0), self.reporter), Tokens()
        replacer = Replacer()
        for start in tokens.positions("REPLACE"):
            # The word is also an SQL function and a CICS option.
            if start < cursor.at or tokens.words[start + 1] not in _AFTER_REPLACE:
                continue
            result.extend(replacer.replace(tokens[cursor.at : start], limit - len(result)))
            cursor.at = start + 1
            try:
                if cursor.accept_phrase("LAST", "OFF"):
                    replacer.pop()
                else:
                    replacer = replacer if cursor.accept("ALSO") else Replacer()
                    if not cursor.accept("OFF"):
                        replacer.push(read_replacements(cursor))
                cursor.expect(".")
            except Mistake as mistake:
                cursor.report(mistake)
                cursor.skip_to((".",))
        result.extend(replacer.replace(tokens[cursor.at : count], limit - len(result)))
        return result
