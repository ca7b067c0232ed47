"""Walking, rewriting, verifying and comparing."""

import pickle
from dataclasses import replace

import pytest

import cognir
from cognir.metamodel import nodes
from cognir.metamodel.intrinsics import INTRINSICS
from cognir.metamodel.symbols import Symbol, SymbolKind
from cognir.metamodel.traversal import clone, find
from cognir.metamodel.types import INT
from support import lower_cleanly

CODE = 'int main() {\n  int x = 2;\n  while (x < 9) x = x * 3;\n  printf("%d", x);\n}\n'


@pytest.fixture
def unit():
    return lower_cleanly(CODE, "c")


def test_walk_gives_parents_first_in_source_order(unit):
    loop = next(find(unit.ast, nodes.Loop))
    names = [type(node).__name__ for node in cognir.walk(loop)]
    assert " ".join(names) == "Loop Binary Ident Number ExprStmt Binary Ident Binary Ident Number"


def test_every_use_links_to_one_symbol(unit):
    assert {node.symbol for node in find(unit.ast, nodes.Ident)} == set(unit.symbols.find("x"))


def test_a_span_gives_its_place_and_text(unit):
    span = next(find(unit.ast, nodes.Loop)).test.span
    assert (unit.sources.text(span), str(unit.sources.locate(span))) == ("x < 9", "test:3:10")


def test_rewrite_shares_what_it_leaves_and_keeps_the_old_tree(unit):
    def halve(node):
        return replace(node, value=4) if node.value == 9 else node

    rewritten = replace(unit, ast=cognir.rewrite(unit.ast, {nodes.Number: halve}))
    assert (cognir.run(unit).stdout, cognir.run(rewritten).stdout) == ("18", "6")
    assert rewritten.ast.body[0].body[0] is unit.ast.body[0].body[0]


def test_a_rule_may_splice_statements(unit):
    unrolled = cognir.rewrite(unit.ast, {nodes.Loop: lambda loop: [*map(clone, loop.body * 3)]})
    assert cognir.verify(replace(unit, ast=unrolled)) == []
    assert cognir.run(replace(unit, ast=unrolled)).stdout == "54"


def first(unit, kind):
    return next(find(unit.ast, kind))


DAMAGE = {
    "two parents": lambda u: first(u, nodes.Loop).body.append(first(u, nodes.Declare)),
    "not in the symbol table": lambda u: setattr(
        first(u, nodes.Ident), "symbol", Symbol((0, 0), "y", SymbolKind.VARIABLE, INT)
    ),
    "not within one file": lambda u: setattr(first(u, nodes.Number), "span", (5, 10_000)),
    "needs Statement": lambda u: first(u, nodes.Loop).body.append(clone(first(u, nodes.Number))),
    "unknown operator": lambda u: setattr(first(u, nodes.Binary), "operator", "<=>"),
    "outside any loop": lambda u: first(u, nodes.Function).body.append(nodes.Break((0, 0))),
    "not in its function": lambda u: first(u, nodes.Loop).body.append(
        nodes.Goto((0, 0), u.ast.entry)
    ),
    "table of intrinsics": lambda u: setattr(first(u, nodes.Intrinsic), "name", "print"),
    "does not write": lambda u: setattr(first(u, nodes.Operand), "access", nodes.Access.WRITE),
    "round a circle": lambda u: setattr(u.ast.entry, "parent", u.ast.entry),
}


@pytest.mark.parametrize("problem", DAMAGE)
def test_the_verifier_finds(problem, unit):
    DAMAGE[problem](unit)
    assert problem in "\n".join(cognir.verify(unit))


def test_equality_is_by_structure_and_links(unit):
    assert unit == lower_cleanly(CODE, "c") == pickle.loads(pickle.dumps(unit))
    other = lower_cleanly(CODE, "c")
    first(other, nodes.Ident).symbol = replace(first(other, nodes.Ident).symbol)
    assert unit != other


def test_the_token_map_holds_only_declared_intrinsics():
    from cognir.backends.token_map import default_token_map

    assert {*default_token_map(), *default_token_map().values()} <= set(INTRINSICS)
