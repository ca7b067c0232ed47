"""Arithmetic, functions, and the other operands that start with a keyword."""

from itertools import product
from math import prod

from cognir.frontends.cobol.building import PLACES, Operation, apply, by_content, use
from cognir.frontends.cobol.cics import VALUES
from cognir.frontends.cobol.cursor import Mistake
from cognir.frontends.cobol.layout import Layout
from cognir.frontends.cobol.literals import Literal, decode, number
from cognir.frontends.cobol.pictures import INDEX, MAX_SIZE
from cognir.frontends.cobol.program import PROGRAM_TYPE, Name
from cognir.frontends.cobol.references import References
from cognir.frontends.cobol.words import word_set
from cognir.metamodel.intrinsics.verbs import FUNCTIONS
from cognir.metamodel.nodes import (
    AddressOf,
    Call,
    Expression,
    Fill,
    Index,
    Named,
    Number,
    Opaque,
    Text,
    Unary,
)
from cognir.metamodel.operators import combine
from cognir.metamodel.source import Span
from cognir.metamodel.symbols import Origin, SymbolKind
from cognir.metamodel.traversal import clone, find, walk
from cognir.metamodel.types import (
    ADDRESS,
    EXACT,
    TEXT,
    UNKNOWN,
    ArrayType,
    FunctionType,
    RecordType,
    TextType,
)

PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "**": 3, "^": 3}

ALIASES = {"CONCAT": "CONCATENATE", "LENGTH-AN": "BYTE-LENGTH"}
_TEXT_FUNCTIONS = word_set("""
    BIT-OF BIT-TO-CHAR CHAR CONCATENATE CONTENT-OF CURRENCY-SYMBOL CURRENT-DATE DISPLAY-OF
    EXCEPTION-FILE EXCEPTION-LOCATION EXCEPTION-STATEMENT EXCEPTION-STATUS FORMATTED-CURRENT-DATE
    FORMATTED-DATE FORMATTED-DATETIME FORMATTED-TIME HEX-OF HEX-TO-CHAR LOCALE-COMPARE LOCALE-DATE
    LOCALE-TIME LOCALE-TIME-FROM-SECONDS LOWER-CASE MODULE-CALLER-ID MODULE-FORMATTED-DATE MODULE-ID
    MODULE-PATH MODULE-SOURCE MONETARY-DECIMAL-POINT MONETARY-THOUSANDS-SEPARATOR NATIONAL-OF
    NUMERIC-DECIMAL-POINT NUMERIC-THOUSANDS-SEPARATOR REVERSE SUBSTITUTE SUBSTITUTE-CASE TRIM
    UPPER-CASE USUBSTR UUID4 WHEN-COMPILED
""")
_WITHOUT_ARGUMENTS = word_set("E PI CURRENT-DATE WHEN-COMPILED SECONDS-PAST-MIDNIGHT")
_MAX_EXPANDED, _MAX_EXPANDED_NODES = 256, 10_000


class Expressions(References):
    def arithmetic(self, listed: bool = False, least: int = 1) -> Expression:
        """factor [operator factor]..., for the operators that bind at least so tightly"""
        first, words = self.at, self.words
        left = self.value() if words[first] not in self.keywords else self._factor()
        while True:
            operator = words[self.at]
            if binding := PRECEDENCE.get(operator):
                if binding < least or (listed and "," in self.tokens.gaps[self.at]):
                    return left
                self.at += 1
                right = self.arithmetic(listed, binding + 1)
                operator = "**" if operator == "^" else operator
                left = combine(self.span(first), EXACT, operator, left, right)
            elif operator[:1] in ("+", "-") and least == 1 and not listed:
                # In `A -1` the sign has stuck to the number.
                right = self.arithmetic(listed, 2)
                if type(right) is Number:
                    left = self.add_signed(self.span(first), left, right)
                else:
                    left = combine(self.span(first), EXACT, "+", left, right)
            else:
                return left

    def _factor(self) -> Expression:
        """( expression ) | {+ | -} factor | value"""
        first = self.at
        if not (word := self.accept_any("(", "+", "-")):
            return self.value()
        self.descend()
        if word == "(":
            result = self.arithmetic()
            self.expect(")")
        else:
            result = self._factor()
            if word == "-":
                result = Unary(self.span(first), EXACT, "-", result)
        self.depth -= 1
        return result

    def special_value(self) -> Expression | None:
        first, word, following = self.at, self.word, self.peek()
        if word == "FUNCTION":
            self.at += 1
            return self._function(first)
        if word in ("LENGTH", "BYTE-LENGTH", "SIZE") and (
            following == "OF" or following in self.program.names
        ):
            self.at += 1 + (following == "OF")
            return self._length(first, "BYTE-LENGTH")
        if word == "ADDRESS" and following == "OF":
            self.at += 2
            place = self.entry_point() if self.accept_any("ENTRY", "PROGRAM") else self.place()
            return AddressOf(self.span(first), ADDRESS, place)
        if word in VALUES and following == "(":
            return self._cics_value(first)
        if word == "LINAGE-COUNTER":
            return self._linage_counter(first)
        is_function = word == "WHEN-COMPILED" or word in self.program.special.functions
        if is_function and not self.program.find(Name(self.spans[first], word)):
            return self._function(first)
        return None

    def entry_point(self) -> Expression:
        """The program that a literal names, or the text that will name one in the run."""
        name = self.value()
        literal = name.value if isinstance(name, Named) else name
        if not isinstance(literal, Text):
            return name
        written = decode(literal.value).strip(" \0")
        return use(name.span, self.program.group.function(written, name.span))

    def _cics_value(self, first: int) -> Expression:
        """{DFHRESP | DFHVALUE} ( name )"""
        self.at += 2
        name = self.name()
        self.expect(")")
        span, table = self.span(first), self.words[first]
        label = f"{table}({name})"
        code = VALUES[table].get(name)
        if code is None and table == "DFHRESP":
            self.reporter.warning(span, f"the value of {label} is not known")
        kind = SymbolKind.VARIABLE if code is None else SymbolKind.CONSTANT
        known = self.program.names.get(label)
        item = known[0] if known else self.program.declare(span, label, INDEX, Origin.LIBRARY, kind)
        if code is None:
            return use(span, item.symbol)
        return Named(span, INDEX, item.symbol, number(span, code))

    def _linage_counter(self, first: int) -> Expression:
        """LINAGE-COUNTER [OF file]"""
        name = self.qualified_name()
        files = self.program.files
        if name.qualifiers:
            named = self.resolve(Name(name.span, name.qualifiers[0])).file
            files = [named] if named else []
        for file in files:
            if file.type.line_counter:
                return use(name.span, file.type.line_counter)
        return self.reference(self.resolve(name), first)

    def _length(self, first: int, function: str) -> Expression:
        """The operand of LENGTH OF, which may be a table's element with no subscripts."""
        start, item = self.at, None
        if self.word in self.program.names:
            item = self.item()
            if item.symbol.type is UNKNOWN:
                Layout(self.program, self.reporter, loose=True).measure(item)
        if item and item.symbol.kind is SymbolKind.TYPE:
            return number(self.span(first), item.element_type.size)
        if item and item.tables and self.word != "(":
            operand = self.first_occurrence(self.span(start), item, [])
        else:
            operand = self.reference(item, start) if item else self.value()
        return self._length_of(self.span(first), operand, function)

    def _length_of(self, span: Span, operand: Expression, function: str) -> Expression:
        size, type_ = operand.type.size, operand.type
        if size and not (isinstance(type_, RecordType) and type_ in self.program.group.varying):
            national = function == "LENGTH" and isinstance(type_, TextType) and type_.national
            return number(span, size // 2 if national else size)
        return apply(span, EXACT, "LENGTH", operand)

    def _function(self, first: int) -> Expression:
        """name [( argument... )] [( start : [length] )]"""
        written = self.texts[self.at]
        word = self.name("a function's name")
        name = ALIASES.get(word, word)
        is_intrinsic = name in FUNCTIONS and not name.startswith("IS-")
        arguments: list[Expression] = []
        ends = []
        if self.word == "(" and name not in _WITHOUT_ARGUMENTS and not self.at_part():
            self.at += 1
            self.descend()
            while not self.accept(")"):
                if name == "TRIM" and (end := self.accept_any("LEADING", "TRAILING")):
                    ends.append(end.lower())
                else:
                    arguments += self._argument()
            self.depth -= 1
        span = self.span(first)
        if not is_intrinsic:
            return self.part(self._user_function(span, written, arguments), first)
        if name in ("LENGTH", "BYTE-LENGTH") and len(arguments) == 1:
            return self._length_of(span, arguments[0], name)
        function = Operation(name)
        for argument in arguments:
            function.add("value", argument)
        for end in ends:
            function.flag(end, span)
        is_text = name in _TEXT_FUNCTIONS or (
            name in ("MAX", "MIN")
            and any(isinstance(each.type, TextType | RecordType) for each in arguments)
        )
        return self.part(function.expression(span, TEXT if is_text else EXACT), first)

    def _user_function(self, span: Span, written: str, arguments: list[Expression]) -> Call:
        group, word = self.program.group, written.upper()
        name = self.program.special.functions.get(word)
        if not (name or word == self.program.symbol.name.upper() or group.incomplete):
            self.reporter.error(span, f"{word} is no intrinsic function, nor in the REPOSITORY")
        name = name or written
        symbol = group.user_functions.get(name.upper()) or group.function(name, span)
        passed: list[Expression] = [
            AddressOf(each.span, ADDRESS, each) if isinstance(each, PLACES) else by_content(each)
            for each in arguments
        ]
        type_ = symbol.type
        if isinstance(type_, FunctionType) and type_ is not PROGRAM_TYPE:
            return Call(span, type_.result, use(span, symbol), passed)
        return Call(span, UNKNOWN, use(span, symbol), passed)

    def _argument(self) -> list[Expression]:
        """An expression, or each element of a table that has ALL for a subscript."""
        first, outer = self.at, self.every
        every = self.every = []
        try:
            argument = self.arithmetic(listed=True)
        finally:
            self.every = outer
        if not every:
            return [argument]
        open_ = [node for node in find(argument, Index) if node.index in every][::-1]
        tables = [node.array.type for node in open_]
        lengths = [t.length or 0 if isinstance(t, ArrayType) and not t.count else 0 for t in tables]
        # The size counts too, or ALL within ALL would multiply without bound.
        count, size = prod(lengths), sum(1 for _ in walk(argument))
        if 0 < count <= _MAX_EXPANDED and count * size <= _MAX_EXPANDED_NODES:
            elements = []
            for subscripts in product(*(range(1, length + 1) for length in lengths)):
                for node, subscript in zip(open_, subscripts, strict=True):
                    node.index = number(node.index.span, subscript)
                elements.append(clone(argument))
            return elements
        if open_ == [argument]:
            return [open_[0].array]
        self.reporter.warning(argument.span, "ALL is not lowered for a field of so large a table")
        return [Opaque(argument.span, EXACT, self.tokens.spelling(first, self.at))]

    def constant(self) -> Literal:
        """A literal, a constant's name, or the LENGTH OF an earlier item."""
        if literal := self.literal():
            return literal
        node = self.value()
        if node.type is UNKNOWN:
            # A name that nothing declares has been reported, unless its copybook is missing.
            return Number, UNKNOWN, 1
        value = node.value if isinstance(node, Named) else node
        if not isinstance(value, Number | Text | Fill):
            raise Mistake(node.span, "this must be a constant")
        return type(value), value.type, value.value

    def integer(self) -> int:
        first = self.at
        kind, _, value = self.constant()
        if kind is not Number or value != int(value) or not 0 <= value <= MAX_SIZE:
            raise Mistake(self.span(first), f"this must be a whole number up to {MAX_SIZE:,}")
        return int(value)

    def constant_text(self) -> str:
        first = self.at
        kind, _, value = self.constant()
        if kind is not Text:
            raise Mistake(self.span(first), "this must be a literal of text")
        return decode(value)
