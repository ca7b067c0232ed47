"""The spelling of an SBT, and what may not change it."""

import random
import re

import pytest

import cognir
from cognir.backends.compact_sbt import OPEN, SECTION, STATEMENTS, usual_arity
from cognir.metamodel import nodes
from cognir.metamodel.traversal import children
from support import ROOT, cobol_program, data_set, lower_cleanly

EXAMPLES = sorted((ROOT / "examples" / "estate").iterdir())


def shape(tokens):
    """The tree that the tokens spell, as (label, children). Fails unless they are well formed."""
    open_nodes = [("", [])]
    for bracket, label in zip(tokens[::2], tokens[1::2], strict=True):
        if bracket == "(":
            open_nodes.append((label, []))
        else:
            assert (bracket, label) == (")", open_nodes[-1][0])
            open_nodes[-2][1].append(open_nodes.pop())
    ((_, (root,)),) = open_nodes
    return root


def c_sbt(code, **switches):
    return " ".join(cognir.sbt(lower_cleanly(code, "c"), **switches))


def test_spelling():
    assert c_sbt("int x, y; int main() { x = y; }") == (
        "( Module ( Function ( FUNC1 ) FUNC1"
        " ( ExprStmt ( Binary:= ( VAR1 ) VAR1 ( VAR2 ) VAR2 ) Binary:= ) ExprStmt"
        " ) Function ) Module"
    )


def test_each_transform_can_be_switched_off():
    code = 'int total; int main() { printf("%d", (char) total); }'
    assert "( DISPLAY ( VAR1 ) VAR1 ) DISPLAY" in c_sbt(code)
    assert "( DISPLAY ( total ) total ) DISPLAY" in c_sbt(code, anonymise=False)
    assert "( printf ( VAR1 ) VAR1 ) printf" in c_sbt(code, token_map=False)
    assert "( SAY ( VAR1 ) VAR1 ) SAY" in c_sbt(code, token_map={"printf": "SAY"})
    assert "( Convert ( :i8 ) :i8 ( VAR1 ) VAR1 ) Convert" in c_sbt(code, exact=True)


def test_the_exact_form_tells_the_two_divisions_apart():
    cobol = lower_cleanly(cobol_program("01 A PIC 9.", "COMPUTE A = 7 / 2 * 2 DISPLAY A."), "cobol")
    c = lower_cleanly('int a; int main() { a = 7 / 2 * 2; printf("%d\\n", a); }', "c")
    assert cognir.sbt(cobol) == cognir.sbt(c)
    assert ":exact" in cognir.sbt(cobol, exact=True)
    assert (cognir.run(cobol).stdout, cognir.run(c).stdout) == ("7\n", "6\n")


def test_names_are_one_for_each_symbol():
    tokens = c_sbt(
        "int f(int x) { return x; } int main() { int x = 1; { int x = 2; } return f(x); }"
    )
    assert list(dict.fromkeys(re.findall(r"VAR\d", tokens))) == ["VAR1", "VAR2", "VAR3"]


def test_a_literal_is_one_token_whatever_it_holds():
    tokens = cognir.sbt(lower_cleanly(r'char *s = "a (b) [c]\t\"é\\";', "c"))
    assert r'"a\x20\x28b\x29\x20\x5bc\x5d\x09\x22\xc3\xa9\x5c"' in tokens
    assert " ".join(tokens).split() == tokens


def inner_classes(node):
    """The nesting of the nodes that an SBT spells by their class's name."""
    below = [inner for child in children(node) for inner in inner_classes(child)]
    unnamed = (nodes.Ident, nodes.Number, nodes.Text, nodes.Fill, nodes.Intrinsic, nodes.Operand)
    return below if isinstance(node, unnamed) else [(type(node).__name__, below)]


def inner_labels(tree):
    name = tree[0].partition(":")[0]
    below = [inner for child in tree[1] for inner in inner_labels(child)]
    return [(name, below)] if name in vars(nodes) and name != "Operand" else below


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_sbt_parses_back_to_its_trees_shape(path):
    unit = cognir.parse(path)
    assert inner_labels(shape(cognir.sbt(unit, exact=True))) == inner_classes(unit.ast)


def compact_shape(tokens):
    """What `shape` gives for the full form, read from the compact one by the manual's rules."""
    pending = ["Module", *tokens, ")"][::-1]

    def take(wanted):
        return pending.pop() if pending and wanted(pending[-1]) else None

    def until_closed(name):
        first = {"If": "Arm", "Conditional": "Option"}.get(name)
        current = []
        below = [(first, current)] if first and pending[-1] != ")" else current
        while not take(")".__eq__):
            if name == "Chain" and len(below) % 2:
                below.append((pending.pop(), []))
            elif usual_arity(pending[-1]) == SECTION and pending[-2] != "(":
                below.append((pending.pop(), current := []))
            else:
                current.append(node())
        return below

    def node():
        label = pending.pop()
        typed = [(type_, [])] if (type_ := take(lambda token: token[0] == ":")) else []
        if take("(".__eq__) or usual_arity(label) == OPEN or label == "Module":
            below = until_closed(label)
        else:
            below = [node() for _ in range(usual_arity(label))]
        is_operator = usual_arity(label) == 2 and not label[0].isalpha()
        return f"Binary:{label}" if is_operator else label, typed + below

    def with_statements(tree, parent=""):
        label, below = tree
        name = label.partition(":")[0]
        body = {
            **dict.fromkeys(("Module", "Function", "Paragraph", "Handler", "step"), below),
            **dict.fromkeys(("Arm", "Loop"), below[1:]),
            "Sequence": below[:-1],
            "otherwise": below if parent == "If" else [],
        }.get(name, [])
        bare = {id(t) for t in body if t[1] and t[0].partition(":")[0] not in {*STATEMENTS, "step"}}
        wrapped = [("ExprStmt", [t]) if id(t) in bare else t for t in below]
        return label, [with_statements(child, name) for child in wrapped]

    return with_statements(node())


def assert_both_forms_agree(unit):
    for switches in ({}, {"exact": True, "anonymise": False}):
        compact = cognir.sbt(unit, compact=True, **switches)
        assert compact_shape(compact) == shape(cognir.sbt(unit, **switches))


def test_compact_spelling():
    code = """int a, b; int main() {
        scanf("%d", &a);
        if (a < 1) b = a + b - 2; else if (a) printf("%d %d", a, b); else return 3;
        printf("%d", b); }"""
    assert c_sbt(code, compact=True) == (
        "Function FUNC1 ACCEPT into VAR1 If < VAR1 1 = VAR2 Chain VAR1 + VAR2 - 2 )"
        " Arm != VAR1 0 DISPLAY ( VAR1 VAR2 ) otherwise Return 3 ) DISPLAY VAR2 )"
    )


@pytest.mark.parametrize(
    "body",
    [
        "for (;;) a = 1;",
        "while (a = 1);",
        "for (;; a++) if (a) continue;",
        "a; getchar(); return;",
        "a = ({ a = 1; }); ({ a = 1; if (a) a = 2; }); a = (a = 1, a = 2);",
        "a = a ? -1 : a > 2 ? !a : ~a; if (a); else a = 1;",
        "int step, If, Index, into, Arm; while (step) If = Index + into - Arm; if (Arm) step++;",
    ],
)
def test_the_compact_form_is_never_ambiguous(body):
    assert_both_forms_agree(lower_cleanly(f"void f(int a) {{ {body} }}", "c"))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_compact_form_spells_the_same_tree_in_a_third_of_the_tokens(path):
    unit = cognir.parse(path)
    assert_both_forms_agree(unit)
    assert len(cognir.sbt(unit, compact=True)) * 3 < len(cognir.sbt(unit))


def disguised(code, unit, rng):
    """The program with other names, indentation and comments, and for COBOL, other letter case."""
    is_c = unit.language == "c"
    own = {s.name for s in unit.symbols if s.origin == "declared" and s.name not in ("", "main")}
    names = {name: f"Z{number}Q" for number, name in enumerate(rng.sample(sorted(own), len(own)))}

    def respell(found):
        word = found[0]
        if word[0] in "\"'#":
            return word
        if is_c:
            return names.get(word, word)
        return rng.choice([str.lower, str.title])(names.get(word.upper(), word))

    pattern = r"#.*|\"(\\.|[^\"\n])*\"|'(\\.|[^'\n])*'|\w+" if is_c else r"\".*?\"|'.*?'|[\w-]+"
    lines = [line.strip() for line in re.sub(pattern, respell, code).splitlines()]
    comment = "/* a remark */" if is_c else "*> a remark"
    kept = (line for line in lines if is_c or not line.startswith("*"))
    return "".join(f"{' ' * rng.randrange(4)}{line}\n{comment}\n" for line in kept)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_names_layout_comments_and_case_change_nothing(path, seed):
    unit = cognir.parse(path)
    other = lower_cleanly(disguised(path.read_text(), unit, random.Random(seed)), unit.language)
    assert cognir.sbt(other) == cognir.sbt(unit)
    assert cognir.sbt(other, exact=True) == cognir.sbt(unit, exact=True)
    assert cognir.sbt(other, anonymise=False) != cognir.sbt(unit, anonymise=False)


@pytest.mark.parametrize("name", ["cobol-all", "c-run"])
def test_real_programs_give_sound_learner_forms(name):
    from cognir.analysis.learner import learner_form

    for row in data_set(name):
        unit = cognir.parse_text(row["code"], row["language"], path=row["index"])
        assert cognir.verify(learner_form(unit)) == []
        assert_both_forms_agree(unit)
