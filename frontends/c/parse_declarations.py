"""Declarations: pycparser's, with implicit int, attributes and nested functions."""

from typing import Any, TypeAlias

from pycparser import c_ast
from pycparser.c_parser import _DECL_START, _TYPE_SPEC_SIMPLE

from cognir.frontends.c.cursor import NAMES
from cognir.frontends.c.guesses import QUALIFIERS
from cognir.frontends.c.parse_expressions import ExpressionParser
from cognir.frontends.c.syntax import Malformed, Node, Unparsed
from cognir.frontends.c.tokens import Token
from cognir.metamodel.source import Span

Specifiers: TypeAlias = dict[str, list[Any]]


def _no_specifiers() -> Specifiers:
    kinds = ("qual", "storage", "type", "function", "alignment", "type_attributes")
    return {kind: [] for kind in kinds}


class DeclarationParser(ExpressionParser):
    def _starts_declaration(self, tok: Token | None = None) -> bool:
        return (tok or self._token).type in _DECL_START

    # specifiers : (storage_class | qualifier | type_specifier | function_specifier | alignment)*
    def _parse_specifiers(
        self, *, allow_storage_and_function: bool
    ) -> tuple[Specifiers, bool, Span]:
        """With no type among them, the type is `int`."""
        first, spec = self._token, _no_specifiers()
        if first.type in _TYPE_SPEC_SIMPLE and self._following.type not in _DECL_START:
            spec["type"].append(c_ast.IdentifierType([self._advance().value], first.span))
        while True:
            if self._ambience.lenient:
                self._skip_decorations()
            if not spec["type"] and self._token.type == "ID" and not self._guess_type():
                spec["type"] += self._guess_type_macro()
            kind = self._token.type
            if kind not in _DECL_START or (kind == "TYPEID" and spec["type"]):
                break
            more, _, _ = super()._parse_specifiers(
                allow_storage_and_function=allow_storage_and_function
            )
            if not more:
                break
            for name, values in more.items():
                spec[name] += values
        if not spec["type"]:
            spec["type"].append(c_ast.IdentifierType(["int"], first.span))
        return spec, True, first.span

    def _require_type(self) -> None:
        """Where only a type can stand, an undeclared name is one."""
        self._skip_decorations()
        token = self._token
        if not self._is_undeclared(token):
            if token.type not in _DECL_START:
                self._expected("a type")
        elif not self._is_type_macro():
            self._assume_type(token)

    def _parse_type_name(self) -> Node:
        start = self._token.start
        while self._following.type in NAMES and self._may_be_macro(self._token):
            self._skip_macro()
        self._require_type()
        self._enter("type")
        name = super()._parse_type_name()
        self._open.pop()
        name.coord = self._since(start)
        return name

    def _parse_atomic_specifier(self) -> Node:
        """`_Atomic(T)` is `typeof(T)`, as qualifiers are dropped."""
        return self._parse_typeof_specifier()

    # record : ('struct' | 'union') name? ('{' member_declaration* '}')?
    def _parse_struct_or_union_specifier(self) -> Node:
        outer, packing = self._take_attributes(), self._ambience.packing
        keyword = self._advance()
        name = None if self._token.type == "LBRACE" else self._expect_name().value
        own, members = self._take_attributes(), None
        if self._accept("LBRACE"):
            self.defined_tags[f"{keyword.value} {name}"] = keyword
            self._enter("{")
            members = self._parse_struct_declaration_list()
            self._expect("RBRACE")
            self._open.pop()
            own += self._take_attributes()
            if packing:
                own.append(c_ast.Attribute("pack", None, packing, keyword.span))
        self._attributes = outer if members is not None else outer + own
        kind = self._select_struct_union_class(keyword.value)
        return kind(name=name, decls=members, attributes=own, coord=self._since(keyword.start))

    def _parse_struct_declaration_list(self) -> list[Node]:
        members: list[Node] = []
        depth, scopes = len(self._open), len(self._scope_stack)
        while (first := self._token).type not in ("RBRACE", "EOF"):
            try:
                members += self._parse_struct_declaration()
            except Malformed as fault:
                self._recover(fault, first, depth, scopes)
        return members

    # member_declaration : specifiers (declarator? (':' constant_expression)?), ... ';'
    #                    | static_assert | ';'
    def _parse_struct_declaration(self) -> list[Node]:
        if self._token.type == "_STATIC_ASSERT":
            return [self._parse_static_assert()]
        if self._accept("SEMI"):
            return []
        self._require_type()
        spec = self._parse_specifier_qualifier_list()
        shared = self._take_attributes()
        members: list[Node] = []
        while True:
            if self._token.type in ("SEMI", "RBRACE") and not members:
                declared = {"decl": c_ast.TypeDecl(None, None, None, None, self._previous.span)}
            else:
                declared = self._parse_struct_declarator()
            members.append(self._declaration(spec, declared["decl"], shared))
            members[-1].bitsize = declared.get("bitsize")
            if not self._accept("COMMA"):
                break
        if self._token.type != "RBRACE":
            self._end_statement()
        return members

    def _parse_enum_specifier(self) -> Node:
        start, outer = self._token.start, self._take_attributes()
        enum = super()._parse_enum_specifier()
        if enum.values:
            enum.attributes = self._take_attributes()
        self._attributes += outer
        enum.coord = self._since(start)
        return enum

    def _parse_enumerator_list(self) -> Node:
        self._enter("{")
        enumerators = super()._parse_enumerator_list()
        if self._token.type != "RBRACE":
            self._expected("`,` or `}`")
        self._open.pop()
        return enumerators

    def _parse_enumerator(self) -> Node:
        if self._token.type == "TYPEID":
            self._token.type = "ID"
        return super()._parse_enumerator()

    def _parse_any_declarator(
        self, allow_abstract: bool = False, typeid_paren_as_abstract: bool = False
    ) -> tuple[Node, bool]:
        """A declarator that starts with its name needs none of pycparser's looking ahead."""
        if self._ambience.lenient:
            self._skip_calling_convention()
        token = self._token
        if token.type not in NAMES:
            found: tuple[Node, bool] = super()._parse_any_declarator(
                allow_abstract, typeid_paren_as_abstract
            )
            return found
        self._advance()
        return self._parse_decl_suffixes(
            c_ast.TypeDecl(token.value, None, None, None, token.span)
        ), True

    def _parse_direct_declarator(self, kind: str, allow_paren: bool = True) -> Node:
        self._skip_calling_convention()
        self._enter("declarator")
        declarator = super()._parse_direct_declarator(kind, allow_paren)
        self._open.pop()
        return declarator

    def _scan_declarator_name_info(self) -> tuple[str | None, bool]:
        """Stops at the name. pycparser reads on to the closing bracket, which may be missing."""
        is_bracketed = False
        while self._token.type in ("TIMES", "LPAREN", "_ATOMIC", *QUALIFIERS):
            is_bracketed |= self._advance().type == "LPAREN"
        return self._token.type if self._token.type in NAMES else None, is_bracketed

    def _parse_direct_abstract_declarator(self) -> Node:
        self._enter("declarator")
        declarator = super()._parse_direct_abstract_declarator()
        self._open.pop()
        return declarator

    # declarator_suffixes : ('[' length? ']' | '(' parameters ')')* ('asm' '(' strings ')')?
    def _parse_decl_suffixes(self, decl: Node) -> Node:
        depth = len(self._open)
        while (kind := self._token.type) in ("LBRACKET", "LPAREN"):
            self._enter("declarator")
            parse = self._parse_array_decl if kind == "LBRACKET" else self._parse_function_decl
            decl = self._type_modify_decl(decl, parse(decl))
        del self._open[depth:]
        if kind == "ASM":
            self._advance()
            self._skip_brackets()
        return decl

    # array_suffix : '[' (qualifier | 'static')* (assignment_expression | '*')? ']'
    def _parse_array_decl_common(self, base_type: Node, coord: Span | None = None) -> Node:
        opening = self._advance()
        while self._token.type in QUALIFIERS or self._token.type == "STATIC":
            self._advance()
        if self._token.type == "TIMES" and self._following.type == "RBRACKET":
            self._advance()
        length = None if self._token.type == "RBRACKET" else self._parse_assignment_expression()
        self._expect("RBRACKET")
        return c_ast.ArrayDecl(base_type, length, [], coord or opening.span)

    def _parse_identifier_list_opt(self) -> Node:
        """A list that starts with an unknown type is not one of K&R names after all."""
        if self._token.type == "ID" and self._following.type not in ("COMMA", "RPAREN"):
            return self._parse_parameter_type_list()
        return super()._parse_identifier_list_opt()

    def _parse_parameter_declaration(self) -> Node:
        outer = self._take_attributes()
        self._require_type()
        parameter = self._parse_parameter_declaration_body()
        self._skip_trailing_macros()
        self._attributes = outer
        return parameter

    def _declaration(self, spec: Specifiers, declarator: Node, attributes: list[Node]) -> Node:
        """Joins a declarator to its specifiers. A typedef too is a `Decl`, known by its storage."""
        self._skip_trailing_macros()
        node = c_ast.Decl(
            name=None,
            quals=tuple(spec["qual"]),
            align=tuple(spec["alignment"]),
            storage=tuple(spec["storage"]),
            funcspec=(),
            type=declarator,
            init=None,
            bitsize=None,
            coord=declarator.coord or self._previous.span,
            attributes=(*attributes, *self._take_attributes()),
        )
        if len(spec["type"]) > 1:
            return self._fix_decl_name_type(node, spec["type"])
        # pycparser would copy the specifier, and we tell by identity that declarators share one.
        while not isinstance(declarator, c_ast.TypeDecl):
            declarator = declarator.type
        node.name, declarator.type = declarator.declname, spec["type"][0]
        return node

    # declaration : specifiers (declarator ('=' initializer)?), ... ';'
    #             | specifiers declarator declaration* block
    #             | static_assert
    def _parse_declaration(self) -> list[Node]:
        start = self._token.start
        if self._token.type == "_STATIC_ASSERT":
            return [self._parse_static_assert()]
        spec, _, _ = self._parse_specifiers(allow_storage_and_function=True)
        shared = self._take_attributes()
        if self._token.type == "SEMI" and self._token.start != start:
            nothing = c_ast.TypeDecl(None, None, None, None, self._since(start))
            node = self._declaration(spec, nothing, shared)
            self._advance()
            return [node]
        bind = self._add_typedef_name if "typedef" in spec["storage"] else self._add_identifier
        nodes: list[Node] = []
        while True:
            node = self._declaration(spec, self._parse_any_declarator()[0], shared)
            bind(node.name, node.coord)
            if not nodes and isinstance(node.type, c_ast.FuncDecl) and self._starts_body(node.type):
                return [self._parse_function_body(node, start)]
            if self._accept("EQUALS"):
                node.init = self._parse_recoverable_initializer()
            node.coord = self._since(start)
            nodes.append(node)
            if not self._accept("COMMA"):
                break
            start = self._token.start
        if not isinstance(node.init, Unparsed):
            self._end_statement()
        return nodes

    def _parse_recoverable_initializer(self) -> Node:
        """A fault in a first value leaves the name declared, which spares errors at its uses."""
        first, depth, scopes = self._token, len(self._open), len(self._scope_stack)
        try:
            return self._parse_initializer()
        except Malformed as fault:
            return self._recover(fault, first, depth, scopes)

    def _starts_body(self, function: Node) -> bool:
        if self._token.type == "LBRACE":
            return True
        is_old_style = function.args and isinstance(function.args.params[0], c_ast.ID)
        return bool(is_old_style) and self._starts_type(in_cast=False)

    def _parse_function_body(self, declaration: Node, start: int) -> Node:
        self._push_scope()
        for parameter in declaration.type.args.params if declaration.type.args else ():
            if name := getattr(parameter, "name", None):
                self._add_identifier(name, parameter.coord)
        self._enter("function")
        old_style: list[Node] = []
        while self._starts_type(in_cast=False):
            old_style += self._parse_declaration()
        body = self._parse_compound_statement()
        self._open.pop()
        self._pop_scope()
        return c_ast.FuncDef(declaration, old_style, body, self._since(start))
