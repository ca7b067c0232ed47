"""Sizes, offsets, types, constants and first values, each as gcc has them."""

import random
import re
import struct

from cognir.frontends.c import library
from cognir.frontends.c.constants import evaluate
from cognir.metamodel.nodes import Aggregate, Text
from cognir.metamodel.symbols import Origin
from cognir.metamodel.types import BitFieldType, FloatType
from support import lower_cleanly

INTEGERS = ["char", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned"]
INTEGERS += ["long", "unsigned long", "long long", "unsigned long long"]
NUMBERS = [*INTEGERS, "_Bool", "float", "double", "long double", "__int128"]
DUMP = """
int printf(const char *, ...);
void dump(void *p, int n) { for (unsigned char *b = p; n--;) printf("%02x", *b++); printf("\\n"); }
"""


def agree_on_integers(gcc, declarations, expressions, *flags):
    prints = "".join(f'printf("%lld\\n", (long long)({each}));\n' for each in expressions)
    code = f"{declarations}\nint printf(const char *, ...);\nint main() {{ {prints} }}"
    expected = dict(zip(expressions, map(int, gcc(code, *flags).split()), strict=True))
    probes = "".join(f"long probe{n} = (long)({each});\n" for n, each in enumerate(expressions))
    declares = lower_cleanly(f"{declarations}\n{probes}", "c").ast.body[-len(expressions) :]
    found = [evaluate(declare.value, {}) for declare in declares]
    assert dict(zip(expressions, found, strict=True)) == expected


def image(declare):
    """The bytes that a variable starts with."""
    value, memory = declare.value, 0
    assert value.type == declare.symbol.type
    is_flat = isinstance(value, Aggregate)
    for offset, leaf in zip(value.offsets, value.values, strict=True) if is_flat else [(0, value)]:
        shift, width = 8 * offset, 8 * leaf.type.size
        if isinstance(leaf, Text):
            bits = int.from_bytes(leaf.value, "little")
        elif isinstance(leaf.type, FloatType):
            bits = int.from_bytes(struct.pack(">d" if width == 64 else ">f", evaluate(leaf, {})))
        else:
            bits = evaluate(leaf, {})
        if isinstance(leaf.type, BitFieldType):
            shift, width = shift + leaf.type.shift, leaf.type.width
        memory = memory & ~((2**width - 1) << shift) | bits % 2**width << shift
    return memory.to_bytes(value.type.size, "little").hex()


def agree_on_images(gcc, types, variables):
    code = types + "".join(f"\n{each.replace('@', f'v{n}')};" for n, each in enumerate(variables))
    dumps = "".join(f"dump(&v{n}, sizeof v{n});" for n in range(len(variables)))
    expected = gcc(f"{code}{DUMP}int main() {{ {dumps} }}").splitlines()
    found = map(image, lower_cleanly(code, "c").ast.body)
    assert list(zip(variables, found, strict=True)) == list(zip(variables, expected, strict=True))


def random_records(rng, count):
    """Their definitions, their names, and the ways to designate a scalar in each."""
    text, names, leaves = "", [], []
    for number in range(count):
        members, own = [], []
        for at in range(rng.randint(1, 6)):
            base, choice = rng.choice(INTEGERS), rng.random()
            extra = rng.choice([""] * 8 + ["__attribute__((packed))", "__attribute((aligned(8)))"])
            if choice < 0.35:
                members.append(f"{base} m{at} : {rng.randint(1, 8 if 'char' in base else 16)}")
                own.append(f".m{at}")
            elif choice < 0.45 and own:
                members.append(f"{base} : {rng.choice([0, 3])}")
                continue
            elif choice < 0.6 and names:
                inner = rng.randrange(min(len(names), 20))
                members.append(f"{names[inner]} m{at}")
                own.append(f".m{at}{rng.choice(leaves[inner])}")
            else:
                members.append(f"{rng.choice([base, 'double', 'float', 'char *'])} m{at}[2]")
                own.append(f".m{at}[1]")
            members[-1] += f" {extra}"
        names.append(f"{rng.choice(['struct', 'struct', 'union'])} r{number}")
        after = rng.choice(["", "", "", "__attribute__((packed))", "__attribute__((aligned(32)))"])
        definition = f"{names[-1]} {{ {'; '.join(members)}; }} {after};\n"
        if rng.random() < 0.15:
            pack = rng.choice([1, 2, 4])
            definition = f"#pragma pack(push, {pack})\n{definition}#pragma pack(pop)\n"
        text += definition
        leaves.append(own)
    return text, names, leaves


def test_records_are_laid_out_alike(gcc):
    text, names, leaves = random_records(random.Random(1), 250)
    agree_on_integers(gcc, text, [f"{how}({n})" for n in names for how in ("sizeof", "_Alignof")])
    pairs = zip(names, leaves, strict=True)
    agree_on_images(gcc, text, [f"{n} @ = {{ {leaf} = -1 }}" for n, own in pairs for leaf in own])


def test_first_values_land_alike(gcc):
    types = """
        struct point { short x, y; };
        struct shape { char name[4]; struct point at[2]; union { int i; char c[2]; }; float f; };
        struct flags { unsigned a : 3, : 2, b : 4; int c : 5; };
        union either { struct point p; long l; };
        enum { TWO = 2 };
    """
    variables = [
        "int @[] = {1, 2, 3,}",
        "int @[][2] = {1, 2, 3}",
        "int @[2][3] = {{1}, 2, 3, 4}",
        "long @[] = {[3] = -1, 5, [0] = 'a', TWO}",
        "char @[] = {[1 ... 3] = 7, 9, [2] = 1}",
        "char @[2][3] = {[0 ... 1] = {1, 2}, [1] = {3}}",
        "char @[2][3] = {[0 ... 1][1 ... 2] = 5}",
        'char @[] = "a\\x41\\101\\n" "\\u00e9"',
        'char @[] = {"abc"}',
        'char @[3] = "abc"',
        "struct { _Bool a : 1, b : 1; } @ = {2, 0.5}",
        'int @[] = {_Generic("", const char *: 1, char *: 2), _Generic(1L, long long: 1, long: 2)}',
        'char @[][4] = {"ab", {"c"}, {1, 2}}',
        "double @[] = {1, 2.5f, -3, 1 / 2, 0x1.8p1}",
        "int @[3] = {{1}, {2}}",
        "int @[2] = {}",
        'struct shape @ = {"ab", 1, 2, 3, 4, 5, 6}',
        "struct shape @ = {.at[1].x = 7, 8, {9}, 1.5}",
        "struct shape @ = {.c[1] = 1, 2, .name = {1, 2}, {{3}, 4}}",
        "struct shape @ = {.at = {{1, 2}, {3, 4}}, .at[0] = {.y = 5}}",
        'struct shape @[] = {{"a"}, [2].f = 1, "b"}',
        "struct point @ = {y: 3}",
        "struct flags @ = {9, 15, -2}",
        "union either @[] = {1, 2, {.l = -1}, 3}",
        "union either @ = {.l = -1, .p.y = 3}",
        "union either @ = {.p.x = 1, .p.y = 3}",
    ]
    agree_on_images(gcc, types, variables)


def random_expression(rng, depth, atoms, operators):
    if not depth:
        return rng.choice(atoms)
    left, right = (random_expression(rng, rng.randrange(depth), atoms, operators) for _ in "lr")
    shape = rng.choice(operators)
    return f"({shape.format(left, right, rng.choice(atoms), rng.choice(INTEGERS))})"


ON_ANY = ["{} + {}", "{} * {}", "{} - {} + {}", "{} < {}", "{} == {}", "{} && {}", "{} ? {} : {}"]
ON_ANY += ["- {}", "+ {}", "!{}", "({3}){0}", "{} ?: {}", "{2} ? {0} : {1} ? {2} : {0}"]
ON_INTEGERS = ["{} & {}", "{} ^ {}", "~{}", "{} << ({} & 7)", "{} >> ({} & 7)", "{} % ({} & 7 | 1)"]
LITERALS = ["0", "1", "-7", "'a'", "'\\xff'", "3u", "5L", "0xffffffff", "4294967295", "9uLL", "077"]


def test_expressions_have_the_same_types(gcc):
    rng = random.Random(2)
    declarations = "".join(f"{name} v{n}; " for n, name in enumerate(NUMBERS))
    declarations += "struct { unsigned a : 3, b : 32; } s; enum { E } e; enum { N = -1 } n;"
    whole = [*LITERALS, *(f"v{n}" for n in range(len(INTEGERS) + 1)), "+s.a", "+s.b", "E", "e", "n"]
    anything = [*whole, "1.5", "2.f", "1e3L", "v12", "v13", "v14", "v15", "v0++", "(v3 += 1.5)"]
    expressions = [random_expression(rng, 2, whole, ON_ANY + ON_INTEGERS) for _ in range(300)]
    expressions += [random_expression(rng, 2, anything, [*ON_ANY, "{}, {}"]) for _ in range(300)]
    choices = ", ".join(f"{name}: {n}" for n, name in enumerate(NUMBERS))
    agree_on_integers(gcc, declarations, [f"_Generic({each}, {choices})" for each in expressions])


def test_constants_have_the_same_values(gcc):
    rng = random.Random(3)
    expressions = [random_expression(rng, 3, LITERALS, ON_ANY + ON_INTEGERS) for _ in range(600)]
    agree_on_integers(gcc, "", expressions, "-fwrapv")


def test_sizes_are_the_same(gcc):
    declarations = """
        int a[3][5], *p, f(void); typedef int (*table[4])(void);
        struct tail { char c; double rest[]; }; struct empty {};
        struct lined { char c; _Alignas(16) char d; }; enum big { B = 1L << 40 };
        enum __attribute__((packed)) small { S = 200 };
        typedef int loose __attribute__((aligned(1))); struct holder { char c; loose l; };
        typedef int byte __attribute__((mode(QI))); struct plane { char c; _Complex float z; };
        __attribute__((vector_size(8))) int lanes(void) {}
        extern int *to __attribute__((vector_size(32)));
    """
    operands = """a; a[0]; *a[0]; &a; a + 1; (0, a); p - p; 'a'; "ab" "c"; L"ab"; u"ab"; u'a';
        !p; (char)1; 1 ? 'a' : 'b'; &f; table; struct tail; struct empty; struct lined; enum big; B;
        enum small; struct holder; byte; struct plane; typeof(a[1]); (int[]){1, 2}; void; sizeof 1;
        1 < 2; long double; _Atomic(short); __signed__ char; 2147483648; 0x80000000; 'ab';
        lanes(); to; *to; char[(int)(0.7f * 10)]; char[(int)(float)16777217 - 16777200]"""
    expressions = [f"sizeof({operand})" for operand in operands.split(";")]
    expressions += ["__builtin_offsetof(struct tail, rest[2])", "&((struct lined *)0)->d", "'ab'"]
    agree_on_integers(gcc, declarations, expressions)


def test_the_library_agrees_with_the_real_headers(gcc):
    headers = [name for name in library.HEADERS if name.endswith(".h")]
    skipped = {"tgmath.h", "complex.h", "iso646.h", "stdnoreturn.h", "linux/limits.h"}
    includes = "".join(f"#include <{name}>\n" for name in headers if name not in skipped)
    # These vary with the compiler, or are not integers.
    unlike = re.compile("__GNUC|__VERSION|__TIME|PRI|SCN|P_tmpdir|HUGE|INFINITY|NAN|MB_CUR_MAX")
    reals = re.compile(r"M_|_*(FLT|L?DBL)_(MAX|MIN|EPSILON|TRUE_MIN)_*$")
    constants = [name for name in library.HEADER_OF_CONSTANT if not unlike.match(name)]
    probes = [
        f"{n} * 1000000" if n.startswith("M_") else n for n in constants if not reals.match(n)
    ]
    probes += [f"sizeof({name})" for name in constants if name not in ("true", "false")]
    tags = [name for name in library.DECLARATIONS if name.startswith("struct ")]
    probes += [f"sizeof({n})" for n in (*library.TYPE_NAMES, *tags) if n not in NOT_MIRRORED]
    probes += [f"offsetof(struct {m})" for m in ("stat, st_size", "tm, tm_isdst", "dirent, d_name")]
    agree_on_integers(gcc, includes, probes, "-D_GNU_SOURCE")


NOT_MIRRORED = {"FILE", "DIR", "va_list", "__builtin_va_list", "__gnuc_va_list"}


def test_every_library_name_can_be_used():
    names = [name for name in library.DECLARATIONS if " " not in name]
    uses = [f"{n} *p{n};" if n in library.TYPE_NAMES else f"&{n};" for n in names]
    uses += [f"{name};" for name in library.HEADER_OF_CONSTANT]
    unit = lower_cleanly(f"void f() {{ {' '.join(uses)} }}", "c")
    assert not unit.diagnostics
    assert set(names) <= {symbol.name for symbol in unit.symbols if symbol.origin is Origin.LIBRARY}
