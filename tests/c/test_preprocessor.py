import random

import pytest

from cognir.frontends.c.preprocessor import Preprocessor
from cognir.frontends.c.tokens import tokenize
from cognir.frontends.options import Options
from cognir.frontends.reporter import Reporter
from cognir.metamodel.source import SourceMap
from support import lower_cleanly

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
    lines = list(Preprocessor.of_program(reporter, Options(read_files=False)))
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


def test_an_expansion_has_the_span_of_its_use():
    unit = lower_cleanly("#define TWICE(x) ((x) * 2)\nint a = TWICE( 4 );", "c")
    assert unit.sources.text(unit.ast.body[0].value.span) == "TWICE( 4 )"
