"""Statements and whole files. A fault is reported, and parsing goes on at the next statement."""

from collections.abc import Callable

from pycparser import c_ast
from pycparser.c_parser import _DECL_START

from cognir.frontends.c.cursor import NAMES
from cognir.frontends.c.parse_declarations import DeclarationParser
from cognir.frontends.c.syntax import (
    ComputedGoto,
    ExpressionStatement,
    IfChain,
    LocalLabels,
    Malformed,
    Node,
    Unparsed,
)

_OLD_STYLE_START = {"ID", "TIMES", "LPAREN", "_STATIC_ASSERT"}
# glibc defines these as macros in brackets, so gcc takes `if isdigit(c) ...`.
_CLASSES = "alnum alpha blank cntrl digit graph lower print punct space upper xdigit"
_BRACKETED_MACROS = {f"is{name}" for name in _CLASSES.split()}
_LABELS = (c_ast.Label, c_ast.Case)


class Parser(DeclarationParser):
    """Labels stand alone in their block, so that a run of them is not a nest."""

    # file : (declaration | asm | ';')*
    def parse_file(self) -> list[Node]:
        self._advance()
        return self._parse_items(self._parse_external_declaration, ("EOF",))

    def parse_condition(self) -> Node:
        return self._parse_whole(self._parse_expression)

    def parse_type(self) -> Node:
        return self._parse_whole(self._parse_type_name)

    def _parse_whole(self, parse: Callable[[], Node]) -> Node:
        self._advance()
        node = parse()
        if self._token.type != "EOF":
            self._expected("an operator")
        return node

    def _parse_items(self, parse: Callable[[], Node], ends: tuple[str, ...]) -> list[Node]:
        items: list[Node] = []
        depth, scopes = len(self._open), len(self._scope_stack)
        while (first := self._token).type not in ends:
            self._statement_start = first.start
            try:
                item = parse()
            except Malformed as fault:
                item = self._recover(fault, first, depth, scopes)
            if type(item) is list:
                items += item
            else:
                items.append(item)
        return items

    def _parse_external_declaration(self) -> Node:
        kind = self._token.type
        if kind in _DECL_START or kind in _OLD_STYLE_START:
            return self._parse_declaration()
        if kind in ("SEMI", "ASM", "LBRACKET"):
            return _STATEMENTS[kind](self)
        return self._expected("a declaration")

    # block : '{' (declaration | label | statement)* '}'
    def _parse_compound_statement(self) -> Node:
        opening = self._expect("LBRACE")
        self._push_scope()
        items = self._parse_items(self._parse_block_item, ("RBRACE", "EOF"))
        self._pop_scope()
        if not self._accept("RBRACE"):
            self._reporter.error(opening.span, "this `{` is never closed")
        return c_ast.Compound(items, self._since(opening.start))

    def _parse_block_item(self) -> Node:
        kind = self._token.type
        if rule := _STATEMENTS.get(kind):
            return rule(self)
        if self._following.type == "COLON" and kind in NAMES:
            return self._parse_label()
        if self._starts_type(in_cast=False):
            return self._parse_declaration()
        # statement : expression ';'
        start = self._token.start
        expression = self._parse_expression()
        self._end_statement()
        return ExpressionStatement(expression, self._since(start))

    def _parse_statement(self) -> Node:
        """The body of an `if` or a loop."""
        self._enter("statement")
        first = self._token
        if first.type == "LBRACE":
            body = self._parse_compound_statement()
        else:
            items: list[Node] = []
            while not items or (isinstance(items[-1], _LABELS) and self._token.type != "RBRACE"):
                if self._token.type in _DECL_START and self._following.type != "COLON":
                    self._expected("a statement")
                item = self._parse_block_item()
                items += (
                    (item or [c_ast.Compound([], first.span)]) if type(item) is list else [item]
                )
            body = items[0] if len(items) == 1 else c_ast.Compound(items, self._since(first.start))
        self._open.pop()
        return body

    # label : (name | 'case' range | 'default') ':'
    def _parse_label(self) -> Node:
        token = self._advance()
        values = self._parse_range() if token.type == "CASE" else None
        self._expect("COLON")
        if token.type in NAMES:
            return c_ast.Label(token.value, None, token.span)
        return c_ast.Case(values, [], self._since(token.start))

    # test : '(' expression ')'
    def _parse_test(self) -> Node:
        if self._token.value in _BRACKETED_MACROS:
            return self._parse_cast_expression()
        start, depth = self._expect("LPAREN").end, len(self._open)
        try:
            test = self._parse_expression()
            self._expect("RPAREN")
        except Malformed as fault:
            return self._recover_in_brackets(fault, start, depth)
        return test

    # statement : 'if' test statement ('else' 'if' test statement)* ('else' statement)?
    def _parse_if(self) -> Node:
        start, arms, otherwise = self._token.start, [], None
        while True:
            arm_start = self._advance().start
            arms.append((self._parse_test(), self._parse_statement(), self._since(arm_start)))
            if not self._accept("ELSE"):
                break
            if self._token.type != "IF":
                otherwise = self._parse_statement()
                break
        return IfChain(arms, otherwise, self._since(start))

    def _parse_stray_else(self) -> Node:
        self._complain(Malformed(self._advance().span, "this `else` has no `if`"))
        return Unparsed(self._previous.span)

    # statement : ('switch' | 'while') test statement
    def _parse_switch_or_while(self) -> Node:
        keyword = self._advance()
        kind = c_ast.Switch if keyword.type == "SWITCH" else c_ast.While
        return kind(self._parse_test(), self._parse_statement(), self._since(keyword.start))

    # statement : 'do' statement 'while' test ';'
    def _parse_do(self) -> Node:
        start = self._advance().start
        body = self._parse_statement()
        self._expect("WHILE")
        test = self._parse_test()
        self._end_statement()
        return c_ast.DoWhile(test, body, self._since(start))

    # statement : 'for' '(' (declaration | expression? ';') expression? ';' expression? ')'
    #             statement
    def _parse_for(self) -> Node:
        start = self._advance().start
        head, depth = self._expect("LPAREN").end, len(self._open)
        self._push_scope()
        first: list[Node] = []
        test = step = None
        try:
            self._open.append("for")
            if self._starts_type(in_cast=False):
                first = self._parse_declaration()
            elif initial := self._parse_clause("SEMI"):
                first = [ExpressionStatement(initial, initial.coord)]
            test = self._parse_clause("SEMI")
            step = self._parse_clause("RPAREN")
            self._open.pop()
        except Malformed as fault:
            test = self._recover_in_brackets(fault, head, depth)
        body = self._parse_statement()
        self._pop_scope()
        return c_ast.For(first, test, step, body, self._since(start))

    def _parse_clause(self, end: str) -> Node:
        expression = None if self._token.type == end else self._parse_expression()
        self._expect(end)
        return expression

    # statement : ('goto' (name | '*' expression) | 'break' | 'continue' | 'return' expression?) ';'
    def _parse_jump(self) -> Node:
        keyword = self._advance()
        if keyword.type == "RETURN":
            value = None if self._token.type == "SEMI" else self._parse_expression()
            node = c_ast.Return(value)
        elif keyword.type != "GOTO":
            node = c_ast.Break() if keyword.type == "BREAK" else c_ast.Continue()
        elif self._accept("TIMES"):
            node = ComputedGoto(self._parse_expression(), keyword.span)
        else:
            node = c_ast.Goto(self._expect_name().value)
        self._end_statement()
        node.coord = self._since(keyword.start)
        return node

    # asm : 'asm' ('volatile' | 'inline' | 'goto')* '(' ... ')' ';'
    def _parse_asm(self) -> Node:
        start = self._advance().start
        while self._token.type in ("VOLATILE", "INLINE", "GOTO"):
            self._advance()
        self._skip_brackets()
        self._end_statement()
        self._reporter.warning(self._since(start), "assembly code is kept only as text")
        return Unparsed(self._since(start))

    # local_labels : '__label__' name, ... ';'
    def _parse_local_labels(self) -> Node:
        start = self._advance().start
        names = [self._expect_name().value]
        while self._accept("COMMA"):
            names.append(self._expect_name().value)
        self._end_statement()
        return LocalLabels(names, self._since(start))

    # statement : ';' | '[' '[' ... ']' ']'
    def _parse_nothing(self) -> list[Node]:
        if not self._accept("SEMI"):
            if self._following.type != "LBRACKET":
                self._expected("a statement or a declaration")
            self._skip_brackets("LBRACKET", "RBRACKET")
        return []


_STATEMENTS: dict[str, Callable[[Parser], Node]] = {
    "LBRACE": Parser._parse_statement,
    "IF": Parser._parse_if,
    "ELSE": Parser._parse_stray_else,
    "DO": Parser._parse_do,
    "FOR": Parser._parse_for,
    "ASM": Parser._parse_asm,
    "__LABEL__": Parser._parse_local_labels,
    "_STATIC_ASSERT": Parser._parse_declaration,
    **dict.fromkeys(["SWITCH", "WHILE"], Parser._parse_switch_or_while),
    **dict.fromkeys(["CASE", "DEFAULT"], Parser._parse_label),
    **dict.fromkeys(["GOTO", "BREAK", "CONTINUE", "RETURN"], Parser._parse_jump),
    **dict.fromkeys(["SEMI", "LBRACKET"], Parser._parse_nothing),
}
