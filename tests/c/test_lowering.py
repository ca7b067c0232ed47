"""The shape that each construct takes in the IR, written out in a C-like notation."""

import pytest

import cognir
from cognir.frontends.c.library import DECLARATIONS
from cognir.metamodel import nodes, types
from cognir.metamodel.intrinsics.library import LIBRARY
from cognir.metamodel.symbols import Origin, Storage
from cognir.metamodel.traversal import find, walk
from support import lower_cleanly

PRELUDE = """
#include <assert.h>
#include <stdarg.h>
struct s { int x; unsigned b : 3; union { int u; char v; }; struct s *next; } r, *q;
int g(); unsigned n; double d; char c, t[9]; int a[4], *p, (*h)(int);
"""


def name_of(type):
    match type:
        case types.PointerType():
            return name_of(type.target) + "*"
        case types.IntType():
            return f"{'i' if type.signed else 'u'}{8 * type.size}"
        case types.FloatType():
            return f"f{8 * type.size}"
    return type.__class__.__name__.removesuffix("Type").lower()


def show(node):
    match node:
        case None:
            return ""
        case list():
            return " ".join(map(show, node))
        case nodes.Ident() | nodes.Named():
            return node.symbol.name.partition(".")[0]
        case nodes.Number():
            return str(node.value)
        case nodes.Text():
            return f'"{node.value.decode()}"'
        case nodes.Member():
            return f"{show(node.record)}.{node.symbol.name}"
        case nodes.Index():
            return f"{show(node.array)}[{show(node.index)}]"
        case nodes.Deref():
            return f"(*{show(node.pointer)})"
        case nodes.AddressOf():
            return f"&{show(node.place)}"
        case nodes.Unary():
            return node.operator + show(node.operand)
        case nodes.Binary():
            return f"({show(node.left)} {node.operator} {show(node.right)})"
        case nodes.Chain():
            rest = zip(node.operators, map(show, node.operands[1:]), strict=True)
            return f"({show(node.operands[0])} {' '.join(map(' '.join, rest))})"
        case nodes.Convert():
            return f"{name_of(node.type)}({show(node.value)})"
        case nodes.Conditional():
            options = "".join(f"{show(o.test)} ? {show(o.value)} : " for o in node.options)
            return f"({options}{show(node.otherwise)})"
        case nodes.Sequence():
            return f"<{show(node.body)} {show(node.value)}>"
        case nodes.Aggregate():
            pairs = zip(node.offsets, node.values, strict=True)
            return "{" + ", ".join(f"{offset}: {show(value)}" for offset, value in pairs) + "}"
        case nodes.Call():
            return f"{show(node.callee)}({', '.join(map(show, node.arguments))})"
        case nodes.Intrinsic():
            return f"@{node.name}({', '.join(show(each.value) for each in node.operands)})"
        case nodes.Opaque():
            return f"`{node.text}`"
        case nodes.ExprStmt():
            text = show(node.expression)
            return (text[1:-1] if isinstance(node.expression, nodes.Binary) else text) + ";"
        case nodes.Declare():
            return f"var {node.symbol.name.partition('.')[0]} {show(node.value)}".strip() + ";"
        case nodes.If():
            arms = " elif ".join(f"{show(arm.test)} {{{show(arm.body)}}}" for arm in node.arms)
            return f"if {arms}" + f" else {{{show(node.otherwise)}}}" * bool(node.otherwise)
        case nodes.Loop():
            kind = "while" if node.test_first else "do"
            return f"{kind} {show(node.test)} {{{show(node.body)}}} {{{show(node.step)}}}"
        case nodes.Label():
            return node.symbol.name.partition(".")[0] + ":"
        case nodes.Goto():
            return f"goto {node.symbol.name.partition('.')[0]};"
        case nodes.Return():
            return f"return {show(node.value)};"
    return type(node).__name__.lower() + ";"


SHAPES = """
x += y; x++; --x;                    => x = (x + y); x = (x + 1); x = (x - 1);
y = x++; y = ++x;                    => y = ((x = (x + 1)) - 1); y = (x = (x + 1));
y = c--;                             => y = i8(((c = (c - 1)) + 1));
y = d++;                             => y = <temporary = d; d = (d + 1); temporary>;
a[g()] *= 2;                         => <temporary = &a[g()]; ((*temporary) = ((*temporary) * 2))>;
x ^= y ^= x;                         => x = (x ^ (y = (y ^ x)));
x -= x = y;                          => <temporary = (x = y); (x = (x - temporary))>;
x = x + y - 1 + 2 * x;               => x = (x + y - 1 + (2 * x));
d = x + y + d;                       => d = ((x + y) + d);
x = p - a + 1;                       => x = ((p - i32*(a)) + 1);
x < n; n < 1; x < d; d < 1; c < x;   => u32(x) < n; n < 1; f64(x) < d; d < 1; c < x;
n == -1;                             => n == u32(-1);
p = 1 + p; 2[a]; *a; *&x; &*p;       => p = (p + 1); a[2]; (*i32*(a)); x; p;
q->next->x = r.u;                    => (*(*q).next).x = r..u;
h = g; (*h)(1); h(2); (&g)(3);       => h = &g; h(1); h(2); &g(3);
p = NULL; +c; (long)x;               => p = 0; i32(c); i64(x);
x, y; (void)g(); ; x = (g(), y);     => x; y; g(); x = <g(); y>;
x = ({ int z = y; z + 1; });         => x = <var z y; (z + 1)>;
x = x ? 1 : y ? 2 : 3;               => x = (x ? 1 : y ? 2 : 3);
x = g() ?: y;                        => x = ((temporary = g()) ? temporary : y);
if (x) y; else { if (y) x; else ; }  => if x {y;} elif y {x;}
for (x = 0, y = 1;; x++, y--) break; => x = 0; y = 1; while  {break;} {x = (x + 1); y = (y - 1);}
do continue; while (x);              => do x {continue;} {}
if isdigit(c) x;                     => if @isdigit(i32(c)) {x;}
again: if (x) done: goto again;      => again: if x {done: goto again;}
int v[x][2]; y = sizeof v;           => var count x; var v; y = (8 * count);
char s[9] = "x", *w = "y";           => var s "x"; var w i8*("y");
long v[] = {1, x, [3] = 'a'};        => var v {0: 1, 8: i64(x), 24: 97};
p = (int[]){x}; r = (struct s){1};   => p = i32*({0: x}); r = {0: 1};
__auto_type z = d; typeof(z) w = sizeof z; => var z d; var w 8;
scanf("", &x, t, p, y);              => @scanf(i8*(""), x, t, (*p), (*void*(y)));
printf("", c, t); sqrt(x); pow(2, d); => @printf(i8*(""), c, i8*(t)); @sqrt(f64(x)); @pow(2, d);
getenv(t); __builtin_abs(x);         => getenv(i8*(t)); @abs(x);
assert(p); __builtin_expect(x, 1);   => @assert(p); x;
va_list l, m; va_start(l, y); va_copy(m, l); x = va_arg(m, int); va_end(l); => \
var l; var m; @va_start(l); m = l; x = @va_arg(m);
asm volatile("nop" : : "r"(x));      => `asm volatile("nop" : : "r"(x));`;
switch (x) { case 1: case 2: y; break; default: x; break; case 3 ... 5: { return 1; } } => \
if ((x == 1) || (x == 2)) {y;} elif ((x >= 3) && (x <= 5)) {return 1;} else {x;}
switch (g()) { case 1: if (y) break; x; } => \
temporary = g(); if (temporary == 1) {if y {goto end;} x;} end:
switch (n) { case -1: x; case 2: y; break; } => \
if (n == 4294967295) {goto case;} elif (n == 2) {goto case;} else {goto end;} \
case: x; case: y; goto end; end:
switch (x) { default: y; }           => y;
void *to = &&out; goto *to; out:;    => var to 1; if (to == 1) {goto out;} else {@abort();} out:
"""


@pytest.mark.parametrize("line", SHAPES.strip().splitlines())
def test_shape(line):
    code, _, shape = line.partition("=>")
    unit = lower_cleanly(f"{PRELUDE} int f(int x, int y, ...) {{ {code} }}", "c")
    assert show(unit.ast.body[-1].body) == shape.strip()


def test_old_style_programs():
    unit = lower_cleanly("a,b[2];main(n,v)char**v;{f(gets(b));}f(x){return x;}", "c")
    assert not unit.diagnostics
    main, f = unit.ast.body[2:]
    assert unit.ast.entry is main.symbol
    assert [name_of(parameter.type) for parameter in main.parameters] == ["i32", "i8**"]
    assert next(find(main, nodes.Call)).callee.symbol is f.symbol


def test_a_program_may_take_a_library_name():
    code = "int y1, index; int main() { return abs(index); } int abs(int bool) { return bool; }"
    unit = lower_cleanly(code, "c")
    assert next(find(unit.ast, nodes.Call)).callee.symbol.origin is Origin.DECLARED


def test_a_prototype_of_a_library_function_is_the_librarys_only_if_it_fits():
    code = "double sqrt(); int remove(int, int); void f() { sqrt(1); remove(1, 2); }"
    assert show(lower_cleanly(code, "c").ast.body[0].body) == "@sqrt(1); remove(1, 2);"


def test_each_variable_has_one_declare_and_its_storage():
    code = "extern int a, e; int a; int a = 1; static int s; void f(int p) { static k; int l; }"
    unit = lower_cleanly(code, "c")
    assert show(list(find(unit.ast, nodes.Declare))) == "var a 1; var s; var k; var l;"
    storage = {symbol.name: symbol.storage for symbol in unit.symbols}
    assert {storage[name] for name in "aef"} == {Storage.EXTERNAL}
    assert {storage[name] for name in "sk"} == {Storage.STATIC}
    assert {storage[name] for name in "pl"} == {Storage.AUTOMATIC}


def test_inner_names_hide_outer_ones_until_their_block_ends():
    code = "typedef int T; int x; void f() { { int T = 1, x = T * 2; x; } T * y; x; }"
    unit = lower_cleanly(code, "c")
    body = unit.ast.body[1].body
    assert show(body) == "var T 1; var x (T * 2); x; var y; x;"
    assert body[2].expression.symbol is body[1].symbol
    assert body[4].expression.symbol is unit.ast.body[0].symbol


def test_a_variable_has_room_for_its_flexible_array():
    code = "struct { int n; short rest[]; } v = {1, {2, 3, 4}}; int size = sizeof v;"
    variable, size = lower_cleanly(code, "c").ast.body
    assert (variable.symbol.type.size, size.value.value) == (10, 4)


def test_a_declarator_does_not_hide_the_type_of_the_next():
    (function,) = lower_cleanly("typedef long n; void f() { n n, m; }", "c").ast.body
    assert [declare.symbol.type for declare in function.body] == [types.LONG, types.LONG]


def test_nested_functions_are_hoisted():
    unit = lower_cleanly("int f(int x) { int g(int y) { return x + y; } return g(1); }", "c")
    assert [function.symbol.name for function in unit.ast.body] == ["g", "f"]


def test_a_variable_length_parameter_has_its_count_first_in_the_body():
    (function,) = lower_cleanly("void f(int n, int m[n][n + 1]) { m[1][2]; }", "c").ast.body
    assert show(function.body) == "var count (n + 1); m[1][2];"
    assert function.parameters[1].type.target.count is function.body[0].symbol


def test_an_update_reads_its_target_after_a_call_that_may_write_it():
    code = "int n; int pure() { return 1; } int f() { n += pure(); n += f(); }"
    body = lower_cleanly(code, "c").ast.body[-1].body
    assert show(body) == "n = (n + pure()); <temporary = f(); (n = (n + temporary))>;"


def test_assert_vanishes_under_ndebug():
    code = "#include <assert.h>\nvoid f(int x) { assert(x); }"
    assert not list(find(lower_cleanly(code, "c", defines=("NDEBUG",)).ast, nodes.Intrinsic))


def test_spans_cover_whole_constructs():
    code = "int f(int x) {\n  if (x) return (x + 1) * -f(x);\n  else x = 2;\n}"
    unit = lower_cleanly(code, "c")
    texts = {unit.sources.text(node.span) for node in walk(unit.ast)}
    assert texts >= {code, "return (x + 1) * -f(x);", "(x + 1) * -f(x)", "x + 1", "f(x)", "x = 2;"}


def test_every_intrinsic_has_a_prototype():
    assert set(LIBRARY) - set(DECLARATIONS) == {"va_start", "va_arg"}


def test_a_call_through_a_pointer_may_write_the_target(gcc):
    code = """#include <stdio.h>
        int total = 1, (*call)(void);
        int reset(void) { total = 10; return 2; }
        int main() { call = reset; total += call(); printf("%d", total); }"""
    assert cognir.run(lower_cleanly(code, "c")).stdout == gcc(code)
