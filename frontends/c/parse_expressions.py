"""Expressions and initialisers, with whole spans, GNU's additions and no backtracking."""

from pycparser import c_ast
from pycparser.c_parser import _ASSIGNMENT_OPS, _BINARY_PRECEDENCE, _DECL_START

from cognir.frontends.c.guesses import Guesser
from cognir.frontends.c.syntax import Choice, Node, Range, Strings

_PREFIXES = {"AND", "TIMES", "PLUS", "MINUS", "NOT", "LNOT", "PLUSPLUS", "MINUSMINUS", "PART"}
_SUFFIXES = {"LBRACKET", "LPAREN", "PERIOD", "ARROW", "PLUSPLUS", "MINUSMINUS"}
_COMPARISONS = {"EQ", "NE", "LT", "LE", "GT", "GE"}


class ExpressionParser(Guesser):
    # expression : assignment_expression, ...
    def _parse_expression(self) -> Node:
        start = self._token.start
        first = self._parse_assignment_expression()
        if self._token.type != "COMMA":
            return first
        parts = [first]
        while self._accept("COMMA"):
            parts.append(self._parse_assignment_expression())
        return c_ast.ExprList(parts, self._since(start))

    # assignment_expression : conditional_expression (assignment_operator assignment_expression)?
    def _parse_assignment_expression(self) -> Node:
        start = self._token.start
        left = self._parse_cast_expression()
        if self._token.type in _BINARY_PRECEDENCE:
            left = self._parse_operators(left, start, 0)
        if self._token.type == "CONDOP":
            left = self._parse_choices(left, start)
        if self._token.type not in _ASSIGNMENT_OPS:
            return left
        operator = self._advance().value
        self._enter("=")
        right = self._parse_assignment_expression()
        self._open.pop()
        return c_ast.Assignment(operator, left, right, self._since(start))

    # conditional_expression : binary_expression ('?' expression? ':' binary_expression)*
    def _parse_conditional_expression(self) -> Node:
        start = self._token.start
        test = self._parse_operators(self._parse_cast_expression(), start, 0)
        return self._parse_choices(test, start) if self._token.type == "CONDOP" else test

    def _parse_choices(self, test: Node, start: int) -> Choice:
        arms, arm_start = [], start
        self._enter("?")
        while self._accept("CONDOP"):
            value = None if self._token.type == "COLON" else self._parse_expression()
            arms.append((test, value, self._since(arm_start)))
            self._expect("COLON")
            arm_start = self._token.start
            test = self._parse_operators(self._parse_cast_expression(), arm_start, 0)
        self._open.pop()
        return Choice(arms, test, self._since(start))

    # binary_expression : cast_expression (binary_operator cast_expression)*
    def _parse_operators(self, left: Node, start: int, weakest: int) -> Node:
        comparisons = 0
        while (precedence := _BINARY_PRECEDENCE.get(self._token.type, -1)) >= weakest:
            operator = self._advance()
            # Comparisons do not chain in the IR, so each one nests those before it.
            if (
                operator.type in _COMPARISONS
                and (comparisons := comparisons + 1) > self._max_nesting
            ):
                self._refuse_depth()
            right_start = self._token.start
            right = self._parse_cast_expression()
            if _BINARY_PRECEDENCE.get(self._token.type, -1) > precedence:
                right = self._parse_operators(right, right_start, precedence + 1)
            left = c_ast.BinaryOp(operator.value, left, right, self._since(start))
        return left

    # cast_expression : (name | constant | strings | bracketed | generic_selection) suffix*
    #                 | prefixed
    def _parse_cast_expression(self) -> Node:
        token = self._token
        kind = token.type
        if kind == "ID" and self._following.type != "STRING_LITERAL":
            self._advance()
            operand = c_ast.ID(token.value, (token.start, token.end))
        elif kind == "NUMBER" or kind == "CHARACTER":
            self._advance()
            operand = c_ast.Constant(kind, token.value, (token.start, token.end))
        elif kind == "LPAREN":
            operand = self._parse_bracketed()
        elif kind == "STRING_LITERAL" or kind == "ID":
            operand = self._parse_unified_string_literal()
        else:
            self._enter("prefix")
            operand = self._parse_prefixed()
            self._open.pop()
        if self._token.type in _SUFFIXES:
            return self._parse_suffixes(operand, token.start)
        return operand

    # bracketed : '(' expression ')' | '(' block ')'
    #           | '(' type_name ')' (cast_expression | '{' initializer_list '}')
    def _parse_bracketed(self, type_may_stand_alone: bool = False) -> Node:
        start = self._advance().start
        self._enter("(")
        if not self._starts_type(in_cast=True):
            is_block = self._token.type == "LBRACE"
            inner = self._parse_compound_statement() if is_block else self._parse_expression()
            self._expect("RPAREN")
        else:
            inner = self._parse_type_name()
            self._expect("RPAREN")
            self._open[-1] = "cast"
            if self._token.type == "LBRACE":
                values = self._parse_initializer()
                inner = c_ast.CompoundLiteral(inner, values, [], self._since(start))
            elif not type_may_stand_alone:
                inner = c_ast.Cast(inner, self._parse_cast_expression(), self._since(start))
        self._open.pop()
        return inner

    # prefixed : prefix_operator cast_expression | '&&' name
    #          | ('sizeof' | '_Alignof') (cast_expression | '(' type_name ')')
    def _parse_prefixed(self) -> Node:
        token = self._token
        if token.type == "_GENERIC":
            selection = self._parse_generic_selection()
            selection.coord = self._since(token.start)
            return selection
        operator = token.value
        if token.type in _PREFIXES:
            self._advance()
            operand = self._parse_cast_expression()
        elif token.type in ("SIZEOF", "_ALIGNOF"):
            operator = self._advance().type.strip("_").lower()
            if self._token.type == "LPAREN":
                start = self._token.start
                operand = self._parse_suffixes(self._parse_bracketed(True), start)
            else:
                operand = self._parse_cast_expression()
        elif self._accept("LAND"):
            operand = self._parse_identifier_or_typeid()
        else:
            self._expected("an expression")
        return c_ast.UnaryOp(operator, operand, self._since(token.start))

    # suffix : '[' expression ']' | '(' argument, ... ')' | ('.' | '->') name | '++' | '--'
    def _parse_suffixes(self, operand: Node, start: int) -> Node:
        depth = len(self._open)
        while (kind := self._token.type) in _SUFFIXES:
            operator = self._advance()
            self._enter(operator.value)
            if kind == "LBRACKET":
                index = self._parse_expression()
                self._expect("RBRACKET")
                operand = c_ast.ArrayRef(operand, index, self._since(start))
            elif kind == "LPAREN":
                operand = c_ast.FuncCall(operand, self._parse_arguments(), self._since(start))
                self._open[-1] = "call"
            elif kind == "PERIOD" or kind == "ARROW":
                field = self._parse_identifier_or_typeid()
                operand = c_ast.StructRef(operand, operator.value, field, self._since(start))
            else:
                operand = c_ast.UnaryOp("p" + operator.value, operand, self._since(start))
        del self._open[depth:]
        return operand

    # argument : assignment_expression | type_name
    def _parse_arguments(self) -> list[Node]:
        """`va_arg`, `offsetof` and the macros of missing headers take types."""
        arguments: list[Node] = []
        while self._token.type != "RPAREN" or arguments:
            if self._token.type in _DECL_START or (
                self._following.type == "TIMES" and self._guess_type(in_cast=True)
            ):
                arguments.append(self._parse_type_name())
            else:
                arguments.append(self._parse_assignment_expression())
            if self._token.type != "COMMA":
                break
            self._advance()
        self._expect("RPAREN")
        return arguments

    # strings : string_literal+
    def _parse_unified_string_literal(self) -> Node:
        start, parts = self._token.start, list[str]()
        while True:
            if self._token.type == "STRING_LITERAL":
                parts.append(self._advance().value)
            elif not self._skip_macro_among_strings():
                return Strings(parts, self._since(start)) if parts else self._parse_identifier()

    # initializer : assignment_expression | '{' (designation? initializer), ... ','? '}'
    def _parse_initializer(self) -> Node:
        if self._token.type != "LBRACE":
            return self._parse_assignment_expression()
        start, items = self._advance().start, []
        self._enter("{")
        while self._token.type != "RBRACE":
            if self._token.type in ("LBRACKET", "PERIOD") or self._following.type == "COLON":
                items.append(c_ast.NamedInitializer(self._parse_designation(), None))
                items[-1].expr = self._parse_initializer()
            else:
                items.append(self._parse_initializer())
            if not self._accept("COMMA"):
                break
        self._expect("RBRACE")
        self._open.pop()
        return c_ast.InitList(items, self._since(start))

    # designation : ('[' range ']' | '.' name)+ '='? | name ':'
    def _parse_designation(self) -> list[Node]:
        if self._token.type not in ("LBRACKET", "PERIOD"):
            field = self._parse_identifier_or_typeid()
            self._expect("COLON")
            return [field]
        designators = []
        while self._token.type in ("LBRACKET", "PERIOD"):
            if self._advance().type == "PERIOD":
                designators.append(self._parse_identifier_or_typeid())
            else:
                designators.append(self._parse_range())
                self._expect("RBRACKET")
        self._accept("EQUALS")
        return designators

    # range : constant_expression ('...' constant_expression)?
    def _parse_range(self) -> Range:
        start = self._token.start
        first = self._parse_conditional_expression()
        last = self._parse_conditional_expression() if self._accept("ELLIPSIS") else None
        return Range(first, last, self._since(start))

    def _parse_identifier_or_typeid(self) -> Node:
        token = self._expect_name()
        return c_ast.ID(token.value, token.span)
