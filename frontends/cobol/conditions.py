"""Conditions, with the abbreviated ones written out."""

from cognir.frontends.cobol.building import again, apply, compare, negate
from cognir.frontends.cobol.expressions import PRECEDENCE, Expressions
from cognir.frontends.cobol.literals import number, place_literal, text_literal
from cognir.frontends.cobol.program import Name
from cognir.frontends.cobol.words import word_set
from cognir.metamodel.nodes import AddressOf, Expression, Number, Unary
from cognir.metamodel.operators import NEGATED, combine
from cognir.metamodel.symbols import SymbolKind
from cognir.metamodel.types import ADDRESS, BOOL, UNKNOWN

_RELATIONS = {
    "=": "==", "EQUAL": "==", "EQUALS": "==", "<>": "!=", "UNEQUAL": "!=",
    ">": ">", "GREATER": ">", "EXCEEDS": ">", "<": "<", "LESS": "<", ">=": ">=", "<=": "<=",
}  # fmt: skip
_SIGNS = {"POSITIVE": ">", "NEGATIVE": "<", "ZERO": "==", "ZEROS": "==", "ZEROES": "=="}
_CLASSES = word_set("NUMERIC ALPHABETIC ALPHABETIC-LOWER ALPHABETIC-UPPER DBCS KANJI")
_TESTS = frozenset({*_RELATIONS, *_CLASSES, "POSITIVE", "NEGATIVE", "OMITTED"})
PREDICATES = _TESTS | {"IS", "NOT"}
_AFTER_ARITHMETIC = frozenset({*PREDICATES, *PRECEDENCE, *_SIGNS})


class Conditions(Expressions):
    """`subject` and `relation` are the last ones written, which an abbreviation leaves out."""

    subject: Expression | None = None
    relation = "=="

    def condition(self, subject: Expression | None = None) -> Expression:
        """With a `subject`, the condition may start with an abbreviation."""
        self.subject, self.relation = subject, "=="
        return self._disjunction()

    def at_predicate(self) -> bool:
        """Whether what follows says something of a subject that is left out."""
        at = self.at
        while self.words[at] in ("IS", "NOT"):
            at += 1
        return self.words[at] in _TESTS or self.words[at] in self.program.special.classes

    def at_condition_name(self) -> bool:
        if self.word in self.known_items or not self.at_operand():
            return False
        first = self.at
        qualified = self.peek() in ("OF", "IN") and self.word in self.program.names
        name = self.qualified_name() if qualified else Name(self.spans[first], self.word)
        self.at = first
        found = self.program.find(name)
        return bool(found) and found[0].symbol.kind is SymbolKind.CONDITION

    def _disjunction(self) -> Expression:
        """term [{AND | OR} term]..., where AND binds more tightly"""
        first = start = self.at
        either, both = None, self._term()
        while (word := self.words[self.at]) == "AND" or word == "OR":
            if word == "OR":
                either = combine(self.span(first), BOOL, "||", either, both) if either else both
                self.at = start = self.at + 1
                both = self._term()
            else:
                self.at += 1
                term = self._term()
                both = combine(self.span(start), BOOL, "&&", both, term)
        return combine(self.span(first), BOOL, "||", either, both) if either else both

    def _term(self) -> Expression:
        """NOT term | ( condition ) | condition-name | [subject] predicate | object"""
        first = self.at
        word = self.words[first]
        if word not in self.known_items:
            if self.subject and self.at_predicate():
                return self._predicate(again(self.subject), first) or self._fail()
            if self.accept("NOT"):
                self.descend()
                term = self._term()
                self.depth -= 1
                return Unary(self.span(first), BOOL, "!", term)
            if word == "(" and not self._continues(self.closing(first) + 1):
                return self._bracketed()
            if self.texts[first] not in self.known_literals and self.at_condition_name():
                return self.named_condition(self.item(), first)
        operand = self.arithmetic()
        if test := self._predicate(operand, first):
            return test
        if self.subject:
            return compare(operand.span, self.relation, again(self.subject), operand)
        # A name from a missing copybook may well be a condition's.
        return operand if operand.type is UNKNOWN else self._fail()

    def _fail(self) -> Expression:
        raise self.expected("a comparison")

    def _continues(self, at: int) -> bool:
        word = self.words[at]
        return (
            word in _AFTER_ARITHMETIC
            or word[:1] in ("+", "-")
            or word in self.program.special.classes
        )

    def _bracketed(self) -> Expression:
        self.at += 1
        self.descend()
        inner = self._disjunction()
        self.expect(")")
        self.depth -= 1
        return inner

    def relational_operator(self) -> str:
        """[IS] [NOT] relation. If there is none, nothing is passed."""
        words, at = self.words, self.at
        at += words[at] == "IS"
        negated = words[at] == "NOT"
        if not (relation := _RELATIONS.get(words[at := at + negated])):
            return ""
        at += 1 + (words[at + 1] in ("TO", "THAN"))
        if words[at] == "OR" and relation in "<>" and _RELATIONS.get(words[at + 1]) == "==":
            relation += "="
            at += 2 + (words[at + 2] == "TO")
        self.at = at
        return NEGATED[relation] if negated else relation

    def _predicate(self, subject: Expression, first: int) -> Expression | None:
        """relation object | ( abbreviations ) | [IS] [NOT] {class | sign | OMITTED}"""
        words = self.words
        if relation := self.relational_operator():
            self.subject, self.relation = subject, relation
            at = self.at
            if words[at] == "(" and not {"AND", "OR"}.isdisjoint(words[at : self.closing(at)]):
                return self._bracketed()
            other = self.arithmetic()
            return compare(self.span(first), relation, subject, other)
        at = self.at
        if words[at] == "(" and words[at + 1] in PREDICATES:
            self.subject = subject
            return self._bracketed()
        at += words[at] == "IS"
        negated = words[at] == "NOT"
        word = words[at := at + negated]
        if word not in _TESTS and word not in _SIGNS and word not in self.program.special.classes:
            return None
        self.at = at + 1
        self.subject = subject
        span = self.span(first)
        if relation := _SIGNS.get(word, ""):
            return compare(
                span, NEGATED[relation] if negated else relation, subject, number(span, 0)
            )
        if word == "OMITTED":
            address = AddressOf(subject.span, ADDRESS, subject)
            return compare(span, "!=" if negated else "==", address, Number(span, ADDRESS, 0))
        if word in _CLASSES:
            test = apply(span, BOOL, f"IS-{word}", subject)
        else:
            members = place_literal(
                self.spans[at], text_literal(self.program.special.classes[word])
            )
            test = apply(span, BOOL, "IS-IN-CLASS", subject, members)
        return negate(test) if negated else test
