import random

import pytest

import cognir
from cognir.frontends.c.tokens import tokenize
from cognir.metamodel.census import take_census
from cognir.metamodel.nodes import Chain, Conditional, Function, If, Return
from cognir.metamodel.traversal import find, walk
from support import data_rows, lower, lower_cleanly

FAULTS = [
    ("int f() { int a = 1\n return a; }", 1, "expected `;` after `1`"),
    ("int f() { return 1 + ; }", 1, "expected an expression before `;`"),
    ("int f(int a) {\n if (a 1) a = 2; else a = 3; }", 2, "expected `)` before `1`"),
    ("int f(int a) { for (a = 0; a < ; a++) { break; } }", 1, "expected an expression"),
    ("int a[] = {1, , 2}; int b = a[0];", 1, "expected an expression before `,`"),
    ("struct s { int a +; int b; } v = {.b = 1};", 1, "expected `;` before `+`"),
    ("enum { A B }; int c;", 1, "expected `,` or `}` before `B`"),
    ("int f() {\n return x; }", 2, "`x` is not declared"),
    ("thing t; int f() { return t.x; }", 1, "unknown type name `thing`"),
    ('char *s = "abc;\nint b;', 1, 'no closing "'),
    ("int a;\n/* open", 2, "this comment never ends"),
    ("int a\u3000= 1;", 1, "U+3000"),
    ("int f() {\n return 1;", 1, "this `{` is never closed"),
    ("int (a;\nint b; int f() { return b; }", 1, "expected `)` before `;`"),
    ("int a = 09;", 1, "`09` is not a valid number"),
    ("struct s { int a; } v; int f() { return v.b; }", 1, "`struct s` has no member `b`"),
    ("struct s { int a; } *v; int f() { return v.a; }", 1, "use `->`"),
    ("int f(int a) { return a[0]; }", 1, "an integer cannot be subscripted"),
    ("int f(double a) { return a % 2; }", 1, "`%` cannot take a floating-point number"),
    ("int f() { 1 = 2; }", 1, "not a place"),
    ("int f(int a) { return f(); }", 1, "`f` takes 1 argument, and is given 0"),
    ("int f() { break; }", 1, "`break` is outside any loop"),
    ("int f() { goto out; }", 1, "has no label `out`"),
    ("int f(int a) { switch (a) { case 1: case 1:; } }", 1, "already has a `case` for 1"),
    ("int f() { int a; int a; }", 1, "`a` is already declared"),
    ("int n; int a[n];", 1, "must be a constant"),
    ('_Static_assert(sizeof(int) == 2, "small");', 1, 'fails: "small"'),
    ("int a;\n__attribute__ int b = a;", 2, "expected `(` before `int`"),
    ("#if 1\nint a;", 1, "has no `#endif`"),
    ("#if 1 +\n#endif\nint a;", 1, "expected an expression"),
    ("#define f(a, a) a", 1, "distinct names"),
    ("#error stop here", 1, "#error stop here"),
    ("#inclde <stdio.h>", 1, "`#inclde` is not a directive"),
    ("/* nothing */", 1, "no C program"),
]


@pytest.mark.parametrize(("code", "line", "cause"), FAULTS)
def test_a_fault_gives_one_error_that_names_it(code, line, cause):
    (error,) = lower(code, "c").errors
    assert (error.line, cause in error.message) == (line, True), error


@pytest.mark.parametrize(
    "text",
    [
        "Dear Sir, please find it attached.",
        "hello",
        "hello world",
        '{"a": 1}',
        "<p>Hi</p>",
        "1 2 3",
    ],
)
def test_text_that_is_no_program_is_an_error(text):
    assert lower(text, "c").errors


def test_every_error_is_reported_and_the_rest_is_kept():
    code = (
        "int f(int a) {\n a = * ;\n a = 1;\n a ) 2;\n return a;\n}\nint = 3;\nint g() { return 2; }"
    )
    unit = lower(code, "c")
    assert [error.line for error in unit.errors] == [2, 4, 7]
    assert len(list(find(unit.ast, Return))) == 2
    assert take_census(unit).opaque == 3


def test_a_missing_header_costs_only_warnings():
    code = """
        #include "gone.h"
        BEGIN_DECLS
        API status_t WINAPI start(handle_t *h, const config_t c, OUT size_type *n) NO_THROW;
        static const entry_t table[SIZE] = { {1, "a"}, {.key = 2} };
        struct node { link_t link; LIST_OF(int) items; flags_t bits : WIDTH; };
        REGISTER("name", start);
        RESULT(int) count(list_t *all, struct unknown *u) {
            item_t *item = (item_t *)NEW(item_t *, 2), copy;
            each(item, all) { if (item->size > LIMIT) break; }
            printf("%" FORMAT "\\n", (word_t)u->field + sizeof(item_t));
            switch (copy.kind) { case FIRST: return 1; }
            return MAKE(int, 3);
        }
    """
    unit = lower_cleanly(code, "c")
    assert "cannot find the header gone.h" in unit.diagnostics[0].message
    assert [function.symbol.name for function in find(unit.ast, Function)] == ["count"]
    assert len(list(find(unit.ast, Return))) == 2
    assert unit.symbols.find("start")


def test_a_missing_header_does_not_excuse_plain_faults():
    assert lower('#include "gone.h"\nint f(int a) { printf("%d" a); }', "c").errors


def test_files_as_people_save_them_give_the_same_tree():
    code = "#define N \\\n 3\nint f() {\n\treturn N; // caf\udce9\n}\n"
    saved = "\ufeff" + code.replace("\n", "\r\n") + "\x1a"
    clean, messy = (
        [(type(node), node.span) for node in walk(lower_cleanly(text, "c").ast)]
        for text in (code, saved)
    )
    assert clean == messy


def doubling(first, levels=40):
    return f"#define M0 {first}\n" + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(levels))


DEEP = 3000
LIMITS = {
    "brackets": ("nesting", "int a = " + "(" * DEEP),
    "blocks": ("nesting", "void f() " + "{" * DEEP),
    "ifs": ("nesting", "void f() {" + "if (1) " * DEEP),
    "prefixes": ("nesting", "int a = " + "- " * DEEP),
    "casts": ("nesting", "int a = " + "(int)" * DEEP),
    "suffixes": ("nesting", "int a = b" + "[0]" * DEEP),
    "assignments": ("nesting", "int a = " + "a = " * DEEP),
    "choices": ("nesting", "int a = " + "a ? " * DEEP),
    "comparisons": ("nesting", "int a = " + "a < " * DEEP),
    "braces": ("nesting", "int a = " + "{" * DEEP),
    "records": ("nesting", "struct {" * DEEP),
    "declarators": ("nesting", "int " + "(" * DEEP + "a"),
    "typedefs": (
        "nesting",
        "typedef int t0;" + "".join(f"typedef t{n} *t{n + 1};" for n in range(DEEP)),
    ),
    "pointers": ("nesting", "int " + "*" * DEEP + "p;"),
    "dimensions": ("nesting", "int a" + "[1]" * DEEP),
    "parameters": ("nesting", "int f" + "(int g" * DEEP),
    "attributes": ("nesting", "__attribute__((unused)) " * DEEP + "int a;"),
    "typeofs": ("nesting", "typeof(" * DEEP),
    "arguments": ("nesting", "#define f(x) x\n" + "f(" * 200 + ")" * 200),
    "bomb": ("macro-tokens", doubling("1 +") + "int a = M40;"),
    "empty bomb": ("macro-tokens", doubling("") + "M40"),
    "paste bomb": (
        "macro-tokens",
        "#define c(x) x##x\n#define d(x) c(x)\n" + "d(" * 40 + "a" + ")" * 40,
    ),
    "range": ("macro-tokens", "char a[] = {[0 ... 2000000000] = 1};"),
    "heavy range": ("macro-tokens", "int a[] = {[0 ... 2000] = " + "1 + " * 2000 + "1};"),
    "many uses": ("file-tokens", doubling(";", 10) + "M10\n" * 100),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_refused_by_name(name):
    option, code = LIMITS[name]
    unit = lower(code, "c", max_macro_tokens=8000, max_file_tokens=100_000)
    assert f"--max-{option})" in unit.errors[-1].message


def test_nesting_below_the_limit_is_taken():
    lower_cleanly("void f(int a) {" + "if (a) {" * 95 + "a = (a + 1);" + "}" * 96, "c")


def test_long_chains_stay_flat():
    many = range(5000)
    code = f"""int f(int x) {{
        {" else ".join(f"if (x == {n}) x = 1;" for n in many)}
        x = {" + ".join("x" for _ in many)};
        switch (x) {{ {" ".join(f"case {n}:" for n in many)} x = 2; }}
        return {" ".join(f"x == {n} ? {n} :" for n in many)} 0;
    }}"""
    unit = lower_cleanly(code, "c")
    assert [len(node.arms) for node in find(unit.ast, If)] == [5000, 1]
    assert [len(node.operands) for node in find(unit.ast, Chain)] == [5000, 5000]
    assert [len(node.options) for node in find(unit.ast, Conditional)] == [5000]


def test_a_long_condition_is_not_a_nest():
    lower_cleanly(f"#if {' || '.join(['defined A'] * 15_000)}\n#error\n#endif\nint a;", "c")


@pytest.mark.parametrize(
    "code",
    ["struct s { struct t : 1; };", "struct s { void : 1; };", "f(a) struct t; {} g() { x; }"],
)
def test_a_message_never_names_what_has_no_name(code):
    messages = [error.message for error in lower(code, "c").errors]
    assert messages and not any("None" in message for message in messages)


def repeating(n):
    """Each is a body that returns 7, and whose plain lowering would grow faster than its text."""
    cases = "".join(f"case {k}: return {k + 1};" for k in range(n))
    jumps = "".join(f"l{k}: if (x++ == 6) return {k}; goto *to[x];" for k in range(n))
    return {
        "subject": f"switch ({'x + ' * n}6) {{ {cases} }}",
        "choices": f"return {'(' * (n // 10)}x + 7{' ?: 1)' * (n // 10)};",
        "gotos": f"static void *to[] = {{{''.join(f'&&l{k + 1}, ' for k in range(n))}}};"
        f"goto *to[x]; {jumps} l{n}:;",
    }


@pytest.mark.parametrize("name", repeating(0))
def test_the_tree_grows_no_faster_than_the_text(name):
    small, large = (
        lower_cleanly(f"int main() {{ int x = 0; {repeating(n)[name]} }}", "c") for n in (200, 800)
    )
    assert len(list(walk(large.ast))) < 5 * len(list(walk(small.ast)))
    assert cognir.run(small).status == 7


SEED_PROGRAM = """
#include <stdarg.h>
#include <stdio.h>
#define PICK(a, ...) ((a) > 0 ? a : f(__VA_ARGS__ __VA_OPT__(,) #a[0]))
#if defined(PICK) && __STDC_VERSION__ > 1 << 3
typedef struct __attribute__((packed)) node { int key : 5, : 0; union { char c[2]; long l; };
    struct node *next; _Alignas(8) double d; } node;
#else
#pragma pack(1)
#endif
enum color { RED, GREEN = RED + 2 } tone = GREEN;
static node all[] = { [0 ... 1] = { .key = 1, .c = "a" }, { 2, { 'x' }, &all[0] } };
_Static_assert(sizeof(node) > __builtin_offsetof(node, c[1]), "room");
int f(int n, ...), (*table[2])(int, ...) = { f };
old(a, b) char *b; { return a + b[0]; }
int f(int n, ...) {
    __label__ out; va_list rest; va_start(rest, n);
    typeof(n) grid[n][n + 1], *p = (int[]){ 1, 2 };
    int inner(int k) { return k * n; }
    static void *to[] = { &&out };
    for (int i = 0; i < n; i++, p++) { grid[i][0] += *p ?: va_arg(rest, int); continue; }
    switch (n--) { case 1 ... 3: n <<= 1; default: do { case 9: break; } while (!n); }
    if (n) goto *to[0]; else if (all->next->key++) asm("nop");
    n = ({ int t = _Generic(n, int: 1, default: 2.5f); while (t) t--; PICK(t, 1); });
out:
    scanf("%d", &n);
    return printf("%zu" "\\n", sizeof grid) + (unsigned char)inner(L'x');
}
"""


def mutate(rng, code):
    lines = [[token.value for token in tokenize(line)] or [""] for line in code.splitlines()]
    lines = [[text] if text.startswith("#") and rng.random() < 0.9 else words
             for text, words in zip(code.splitlines(), lines, strict=True)]  # fmt: skip
    for _ in range(rng.randint(1, 3)):
        first, second = (
            (lines, lines) if rng.random() < 0.2 or not lines else rng.choices(lines, k=2)
        )
        if first and second:
            at, other, kind = rng.randrange(len(first)), rng.randrange(len(second)), rng.random()
            if kind < 0.35:
                first[at], second[other] = second[other], first[at]
            elif kind < 0.65:
                first.insert(at, second[other])
            else:
                del first[at : at + 1 if kind < 0.95 else None]
    return "\n".join(" ".join(line) for line in lines)


@pytest.mark.parametrize("start", ["", '#include "gone.h"\n'])
def test_mutants_never_crash_and_always_verify(start):
    lower_cleanly(start + SEED_PROGRAM, "c")
    rng = random.Random(len(start))
    units = [lower(start + mutate(rng, SEED_PROGRAM), "c", read_files=False) for _ in range(300)]
    assert sum(bool(unit.errors) for unit in units) > 100


def test_a_mutant_cut_into_header_and_program_reads_the_same_each_time(tmp_path):
    rng = random.Random(3)
    for number in range(60):
        lines = mutate(rng, SEED_PROGRAM).splitlines()
        cut, start = rng.randrange(len(lines)), rng.choice(["", '#include "gone.h"\n'])
        (tmp_path / f"{number}.h").write_text(start + "\n".join(lines[:cut]), encoding="utf-8")
        code = "\n".join([f'#include "{number}.h"', *lines[cut:]])
        first, again = (lower(code, "c", tmp_path / "main.c") for _ in range(2))
        assert (first, first.diagnostics) == (again, again.diagnostics)


def test_judge_programs_are_read():
    programs = [row["code"] for row in data_rows("c-train.jsonl.gz")[::40]]
    units = [lower(code, "c", read_files=False) for code in programs]
    counts = [take_census(unit) for unit in units]
    assert sum(not unit.errors for unit in units) >= 0.99 * len(units)
    assert sum(count.opaque for count in counts) < 0.001 * sum(c.statements for c in counts)
    assert sum(count.unresolved for count in counts) < 0.001 * sum(c.names for c in counts)
