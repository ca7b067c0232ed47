"""Finding headers, and keeping them from one program to the next."""

import json
import os

import pytest

from cognir.backends.json_ir import to_json
from cognir.frontends.c import precompiled, preprocessor
from cognir.frontends.finder import forget_listings
from cognir.metamodel.nodes import Declare, Function
from cognir.metamodel.traversal import find
from support import lower, lower_cleanly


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


@pytest.mark.parametrize(
    "name", [r'"..\inc\sub\v.h"', r"<sub\v.h>", '"../Inc/SUB/V.H"', "<Sub/V.h>", r'"SUB\V.H"']
)
def test_a_header_is_found_as_windows_spells_and_saves_it(tmp_path, name):
    project(tmp_path, {"inc/sub/v.h": "", "src/main.c": ""})
    (tmp_path / "inc/sub/v.h").write_bytes(b"\xef\xbb\xbf#define V \\\r\n 4\r\n")
    code, folders = f"#include {name}\r\nint v = V;\r\n", (tmp_path / "inc",)
    unit = lower(code, "c", tmp_path / "src/main.c", include_dirs=folders)
    assert (first_values(unit), unit.diagnostics) == ({"v": 4}, [])


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_a_loop_of_links_is_named_and_does_not_hide_other_headers(tmp_path):
    project(tmp_path, {"far/v.h": "#define V 4"})
    (tmp_path / "loop.h").symlink_to("loop.h")
    (tmp_path / "far/up").symlink_to(tmp_path)
    code = '#include "loop.h"\n#include "v.h"\nint v = V;'
    unit = lower(code, "c", tmp_path / "main.c", root=tmp_path)
    (warning,) = unit.diagnostics
    assert "symbolic links" in warning.message
    assert first_values(unit) == {"v": 4}


@pytest.mark.parametrize(("locked", "mode"), [("inc/a.h", 0), ("inc", 0), ("inc", 0o444)])
def test_what_may_not_be_read_gives_one_message(tmp_path, locked, mode):
    project(tmp_path, {"inc/a.h": "int a;"})
    (tmp_path / locked).chmod(mode)
    try:
        if os.access(tmp_path / "inc/a.h", os.R_OK):
            pytest.skip("this user can read anything")
        unit = lower('#include "inc/a.h"\nint b;', "c", tmp_path / "main.c", root=tmp_path)
    finally:
        (tmp_path / locked).chmod(0o700)
    (found,) = unit.diagnostics
    assert "Permission denied" in found.message


HEADER = """#ifndef A_H
#define A_H
#include <stdio.h>
#include "b.h"
typedef long long wide; typedef int __attribute__((aligned(16))) spaced;
struct node { struct node *next; _Bool on : 1; union { int i; char c; }; struct tm *when; };
enum { FIRST = B, SECOND = __COUNTER__ };
extern int table[]; int tentative; int remove(char *); int later();
static int twice(int n) { asm("nop"); switch (n) { case 1: n++; default: n *= 2; } return n; }
#ifdef EXTRA
int extra = EXTRA;
#endif
#undef GONE
#endif
"""
USE = """
int table[3], tentative = 2, n = __COUNTER__, kind = _Generic((wide)0, long: 1, long long: 2);
struct holder { char c; spaced s; };
int later(int k) { struct node x; x.on = 2; x.i = twice(SECOND); return remove("f") + GONE; }
"""


def described(unit):
    return to_json(unit), unit.diagnostics


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Reads a program with and without what is kept, and says which headers had to be scanned."""
    project(tmp_path, {"a.h": HEADER, "b.h": "#pragma once\n#define B 5\nint b;"})
    scan, scanned = preprocessor.scan, []
    monkeypatch.setattr(preprocessor, "scan", lambda *a: scanned.append(a[0]) or scan(*a))

    def read(code, **settings):
        with monkeypatch.context() as patch:
            patch.setattr(precompiled, "_compiled_for", lambda *_: None)
            wanted = lower(code, "c", tmp_path / "main.c", **settings)
        for _ in range(3):
            scanned.clear()
            unit = lower(code, "c", tmp_path / "main.c", **settings)
            assert described(unit) == described(wanted)
        return unit, [text for text in scanned if text != code]

    return read


@pytest.mark.parametrize(
    "before",
    ["", "/* moves every span */", "#define GONE 1", "#define EXTRA 7", "#include <unistd.h>"],
)
def test_a_header_is_not_read_again_and_gives_the_same(read, before):
    read(f'#include "a.h"\n{USE}')
    _, scanned = read(f'{before}\n#include "a.h"\n#include "a.h"\n#include "b.h"\n{USE}')
    assert not scanned


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "int remove(char *name) { return 0; }"),
        ("", "struct tm { int own; };"),
        ("", '#include "gone.h"'),
        ("", "__attribute__ broken"),
        ('#include "b.h"', ""),
        ("#pragma pack(1)", ""),
        ("int count = __COUNTER__;", ""),
        ("#define wide narrow", ""),
        ("#define __COUNTER__ 9", ""),
    ],
)
def test_what_surrounds_a_header_still_bears_on_it(read, before, after):
    read(f'#include "a.h"\n{USE}')
    read(f'{before}\n#include "a.h"\n{after}\n{USE}')


@pytest.mark.parametrize(
    ("header", "after"),
    [
        ("int a = 1", "+ 2;"),
        ("#define F(x) int x;\nF", "(a)"),
        ("int a; __attribute__((mode(QI)))", "int b;"),
        ('#include "gone.h"\nint a = NEW(+) { a; b; c;', "}; int b;"),
        ('void f() { asm("nop"); }', '#include "gone.h"'),
        ("int f() { return g(); }", '#include "gone.h"'),
        ("int a = UNKNOWN;", '#include "gone.h"'),
        ("#pragma pack(1)\nint a;", "struct s { char c; int i; } v;"),
    ],
)
def test_a_header_that_does_not_stand_alone_is_read_in_place(tmp_path, read, header, after):
    project(tmp_path, {"open.h": header})
    assert read(f'#include "open.h"\n{after}')[1] == [header]


def test_a_change_on_disk_is_always_seen(tmp_path, read):
    def value():
        code = '#include "top.h"\nint seen = V;'
        forget_listings()
        unit = lower_cleanly(code, "c", tmp_path / "main.c", root=tmp_path)
        assert not read(code, root=tmp_path)[1]
        return first_values(unit)["seen"]

    top = '#if __has_include("v.h")\n#include "v.h"\n#else\n#define V 0\n#endif\nint top;'
    project(tmp_path, {"top.h": top})
    assert value() == 0
    for name, number in [("far/v.h", 1), ("far/v.h", 2), ("v.h", 3)]:
        project(tmp_path, {name: f"#define V {number}"})
        assert value() == number
    (tmp_path / "v.h").unlink()
    assert value() == 2


def test_units_share_no_symbol(read):
    first, second = (read(f'#include "a.h"\n{USE}')[0] for _ in range(2))
    assert set(first.symbols).isdisjoint(second.symbols)


def test_limits_count_a_kept_header(read):
    code = '#include "a.h"\nint a;'
    assert "--max-include-depth" in read(code, max_include_depth=1)[0].errors[0].message
    for padding in (0, 400):
        unit, _ = read(f"#define P {'1 ' * padding}\n{code}", max_file_tokens=800)
        assert bool(unit.errors) == bool(padding)
