import json
import random

import pytest

from cognir.frontends.c.preprocessor import Preprocessor
from cognir.frontends.c.tokens import tokenize
from cognir.frontends.options import Options
from cognir.frontends.reporter import Reporter
from cognir.metamodel.nodes import Declare, Function
from cognir.metamodel.source import SourceMap
from cognir.metamodel.traversal import find
from support import lower, lower_cleanly

SAMPLES = {
    "self reference": "#define a a b\n#define b a b\na b",
    "rescan takes later text": "#define f(x) x*g\n#define g(x) f(x)\nf(2)(9) f(1) (3)(4)",
    "name without brackets": "#define f(x) [x]\nf + f\n(1) f\n#define g 2\ng",
    "over lines": "#define f(x, y) y x\nf(1,\n#if 0\n2\n#else\n3\n#endif\n) f((a, b), [c])",
    "deferred": (
        "#define NONE()\n#define LATER(m) m NONE()\n#define AGAIN(...) __VA_ARGS__\n"
        "#define A() 1\nLATER(A)() AGAIN(LATER(A)())\n"
        "#define R() x LATER(S)()()\n#define S() R\nAGAIN(AGAIN(R()))"
    ),
    "frozen for good": "#define id(x) x\n#define n 1+n\nid(id(n))\n#define h id(h\nh)",
    "stringify": (
        "#define s(x) #x\n#define t(x) s(x)\n#define v 4\n#define p(a, b) s(a b+ a)\n"
        r"""s( a  + /**/b ) s("q\n" '\'') t(v) s(v) s() p( 1,2) t(-v v)"""
    ),
    "paste": (
        "#define c(a, b) a ## b\n#define d(a, b, c) a ## b ## c\n#define xy 7\n#define e 1 ## 2\n"
        "c(x, y) c(, y) c(x,) c(,) d(1,,3) d(,,z) c(<, <=) c(1 2, 3 4) c(L, 'a') e c(xy, 1)"
    ),
    "variadic": (
        "#define v(a, ...) f(a, ## __VA_ARGS__)\n#define w(rest...) g(0, ##rest) #rest\n"
        "v(1) v(1,) v(1, 2, 3) w() w(a, b)"
    ),
    "optional": (
        "#define o(a, ...) a __VA_OPT__(, (__VA_ARGS__)) x ## __VA_OPT__(y) #__VA_OPT__(a a)\n"
        "#define E\no(1) o(1, 2) o(1, E)"
    ),
    "splices and comments": '#def\\\nine A 1 /* x\ny */ 2 // z \\\n3\nA in\\\nt "/*" \'"\' A',
    "line and counter": "__LINE__\n#line 50\n__LINE__ __COUNTER__ __COUNTER__",
    "conditionals": (
        "#define D defined(X) || defined Y\n#define Y\n#if D\na\n#elif 1/0\nb\n#else\nc\n#endif\n"
        "#if 0\n#if ) don't\n#else\nd\n#endif\n#nonsense\n#elif -1 < 0u\ne\n#elif 'a' == 97\nf\n"
        "#endif\n#if 1 || 1/0\ng\n#endif\n#if (0 ? 1/0 : 0xFFFFFFFF) > -1 && !int\nh\n#endif"
    ),
    "has include": (
        "#if defined __has_include && __has_include(<stdio.h>) && !__has_include(<no/such.h>)\n"
        "yes\n#endif"
    ),
    "pushed macro": '#define A 1\n#pragma push_macro("A")\n#undef A\nA\n#pragma pop_macro("A")\nA',
    "predefined": "__STDC_VERSION__ __x86_64__ __linux__ __SIZEOF_LONG__ __SIZE_TYPE__",
    "digraphs": "%:define s(x) %:x\ns(a) <% :>",
}


def preprocess(code):
    reporter = Reporter(SourceMap())
    reporter.sources.add("test.c", code)
    lines = list(Preprocessor(reporter, Options(read_files=False)))
    assert not reporter.diagnostics, reporter.diagnostics[0]
    return [token.value for line in lines for token in line]


def agrees(gcc, code):
    assert preprocess(code) == [token.value for token in tokenize(gcc(code + "\n", "-E"))]


@pytest.mark.parametrize("name", SAMPLES)
def test_expands_as_gcc_does(gcc, name):
    agrees(gcc, SAMPLES[name])


def test_random_macros_expand_as_in_gcc(gcc):
    def text(depth, atoms):
        choice = rng.random()
        if depth and choice < 0.4:
            return f"{rng.choice('fgh')}({text(depth - 1, atoms)})"
        if depth and choice < 0.7:
            return f"{text(depth - 1, atoms)} {text(depth - 1, atoms)}"
        return rng.choice([*atoms, "A", "B", "f", "g", "h", "(1)", "+", ""])

    rng, lines = random.Random(1), []
    for _ in range(300):
        lines += [f"#undef {name}\n#define {name} {text(2, [])}" for name in "AB"]
        lines += [f"#undef {name}\n#define {name}(x) {text(2, 'xx')}" for name in "fgh"]
        lines.append(f"{text(3, [])} ;")
    agrees(gcc, "\n".join(lines))


def test_random_conditions_hold_as_in_gcc(gcc):
    def term(depth):
        if not depth:
            return rng.choice(["0", "1", "7", "-3", "2u", "0x8000000000000000", "'z'", "X", "~0"])
        left, right = term(depth - 1), term(rng.randrange(depth))
        name = rng.choice("+ - * & | ^ < >= == && || / % << >> ?".split())  # noqa: SIM905
        right = {"/": f"({right} | 1)", "%": f"({right} | 1)", "?": f"{right} : {term(0)}"}.get(
            name, f"({right} & 15)" if name in ("<<", ">>") else right
        )
        return f"({left} {name} {right})"

    rng = random.Random(2)
    agrees(gcc, "".join(f"#if {term(3)} > 3\nyes{n}\n#endif\n" for n in range(500)))


def project(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def first_values(unit):
    return {node.symbol.name: node.value.value for node in find(unit.ast, Declare) if node.value}


def test_headers_are_found_beside_the_file_then_by_flag_then_nearest(tmp_path):
    headers = {"src/a.h": "#define A 1", "flag/a.h": "#define A 2", "flag/b.h": "#define B 3"}
    project(tmp_path, headers | {"src/x/c.h": "#define C 4", "far/c.h": "#define C 5"})
    code = '#include "a.h"\n#include <b.h>\n#include "c.h"\nint a = A, b = B, c = C, d = D, e = E;'
    settings = {"include_dirs": (tmp_path / "flag",), "defines": ("D", "E=9"), "root": tmp_path}
    unit = lower_cleanly(code, "c", tmp_path / "src/main.c", **settings)
    assert first_values(unit) == {"a": 1, "b": 3, "c": 4, "d": 1, "e": 9}


@pytest.mark.parametrize("folder", [".", "build"])
def test_the_compilation_database_gives_flags(tmp_path, folder):
    command = "cc -I inc -DA=1 -D 'B=2' -DGONE -UGONE -include inc/first.h -c src/main.c"
    entries = [{"directory": str(tmp_path), "file": "src/main.c", "command": command}]
    database = {f"{folder}/compile_commands.json": json.dumps(entries)}
    project(tmp_path, database | {"inc/c.h": "#define C 3", "inc/first.h": "#define D 4"})
    code = "#include <c.h>\n#ifndef GONE\nint a = A, b = B, c = C, d = D;\n#endif"
    unit = lower_cleanly(code, "c", tmp_path / "src/main.c", defines=("B=7",))
    assert first_values(unit) == {"a": 1, "b": 7, "c": 3, "d": 4}


def test_a_broken_database_is_a_warning(tmp_path):
    project(tmp_path, {"compile_commands.json": "[1]"})
    (warning,) = lower_cleanly("int a;", "c", tmp_path / "main.c").diagnostics
    assert "not a compilation database" in warning.message


def test_what_a_header_defines_stays_out_of_the_body(tmp_path):
    header = "#pragma once\nint declared(void);\nstatic int helper(void) { return 1; }"
    project(tmp_path, {"a.h": header, "list.inc": "int listed;"})
    code = '#include "a.h"\n#include "a.h"\n#include "list.inc"\nint main() { return helper(); }'
    unit = lower_cleanly(code, "c", tmp_path / "main.c")
    assert [node.symbol.name for node in unit.ast.body] == ["listed", "main"]
    (helper,) = unit.ast.included
    assert isinstance(helper, Function)
    assert unit.sources.locate(helper.span)[:2] == (str(tmp_path / "a.h"), 3)
    assert unit.symbols.find("declared")


def test_a_guard_holds_only_while_it_covers_the_whole_header(tmp_path):
    project(tmp_path, {"a.h": "#ifndef G\n#define G\n1,\n#endif\n2,"})
    unit = lower_cleanly('int a[] = {\n#include "a.h"\n#include "a.h"\n};', "c", tmp_path / "m.c")
    assert [value.value for value in unit.ast.body[0].value.values] == [1, 2, 2]


def test_no_file_is_read_unless_allowed(tmp_path):
    project(tmp_path, {"a.h": "int seen;", "compile_commands.json": "broken"})
    unit = lower('#include "a.h"\nint a;', "c", tmp_path / "m.c", read_files=False, root=tmp_path)
    assert [found.message for found in unit.diagnostics] == ["cannot find the header a.h"]
    assert len(unit.sources.files) == 1


def test_a_header_that_includes_itself_meets_the_limit(tmp_path):
    project(tmp_path, {"a.h": '#include "a.h"\n#include "a.h"'})
    (error,) = lower('#include "a.h"', "c", tmp_path / "m.c").errors
    assert "--max-include-depth" in error.message


def test_an_expansion_has_the_span_of_its_use():
    unit = lower_cleanly("#define TWICE(x) ((x) * 2)\nint a = TWICE( 4 );", "c")
    assert unit.sources.text(unit.ast.body[0].value.span) == "TWICE( 4 )"
