"""How a run ends when the program is wrong, greedy, or needs what is not there."""

import contextlib
import random
import re
from datetime import datetime
from pathlib import Path

import pytest

import cognir
from support import cobol_program, lower_cleanly

PROGRAMS = [p for p in sorted(Path(__file__).with_name("programs").iterdir()) if p.suffix != ".out"]
TABLE = "01 T. 05 E PIC 9 OCCURS 3. 05 NEXT-DOOR PIC 9 VALUE 7. 01 I PIC 99. 01 S PIC X(3)."
HUGE = "01 F COMP-2. 01 I PIC 9(4) VALUE 1400."


def c(body, before=""):
    headers = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
    return lower_cleanly(f"{headers}{before}\nint main() {{\n{body}\n}}", "c")


def cobol(procedure, data=TABLE):
    return lower_cleanly(cobol_program(data, procedure), "cobol")


def outcome(unit, **settings):
    result = cognir.run(unit, **settings)
    return result.outcome, result.diagnostic.message


LOG = 'fprintf(f, "%80d", 1);'
EXTENDING = """IDENTIFICATION DIVISION. PROGRAM-ID. A.
ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL. SELECT OPTIONAL F ASSIGN TO "L".
DATA DIVISION. FILE SECTION. FD F. 01 R PIC X(80) JUSTIFIED.
PROCEDURE DIVISION. PERFORM {} TIMES OPEN EXTEND F WRITE R FROM "1" CLOSE F END-PERFORM."""

LIMITS = [
    (lambda: c("for (;;);"), "--max-steps"),
    (lambda: c("a: goto a;"), "--max-steps"),
    (lambda: c("static char a[200000]; for (;;) memset(a, 1, sizeof a);"), "--max-steps"),
    (lambda: cobol("PERFORM UNTIL I < 0 CONTINUE END-PERFORM."), "--max-steps"),
    (lambda: c('for (;;) printf("%999d", 1);'), "--max-output"),
    (lambda: c('FILE *f = fopen("f", "w"); for (;;) fprintf(f, "%999d", 1);'), "--max-output"),
    (lambda: cobol("A. DISPLAY BIG. GO TO A.", "01 BIG PIC X(999)."), "--max-output"),
    (lambda: c("return f(1);", "int f(int n) { return f(n + 1) + 1; }"), "--max-memory"),
    (lambda: cobol("A. PERFORM A."), "--max-memory"),
    (lambda: c("malloc(1ul << 40);"), "--max-memory"),
    (lambda: c("for (;;) malloc(100000);"), "--max-memory"),
    (lambda: c("for (long i = 0;; i += 4096) a[i] = 1;", "char a[1000000000];"), "--max-memory"),
    (lambda: c('printf("%2000000000d", 1);'), "--max-memory"),
    (lambda: c("long n = 1L << 40; char a[n]; a[0] = 1;"), "2 GiB"),
    (
        lambda: c(
            "f(0, 0);", "int a[2]; int f(const void *x, const void *y) { qsort(a, 2, 4, f); }"
        ),
        "nested",
    ),
]


@pytest.mark.parametrize(("unit", "budget"), LIMITS)
def test_a_greedy_program_ends_as_limit(unit, budget):
    kind, message = outcome(unit(), max_steps=100_000, max_memory=2**22, max_output=2**20)
    assert kind == "limit"
    assert budget in message


def test_runaway_recursion_fits_the_default_budget_and_the_stack():
    assert outcome(c("return f(1);", "int f(int n) { return f(n + 1) + 1; }"))[0] == "limit"


FAULTS = [
    (lambda: c("int a[3]; int i = 3; a[i] = 1;"), "offset 12 of an object of 12"),
    (lambda: c("int a[3], *p = a; return p[-1];"), "offset -4"),
    (lambda: c("int *p = 0; return *p;"), "null pointer"),
    (lambda: c("int *p = malloc(4); free(p); return *p;"), "no living object"),
    (lambda: c("return *f();", "int *f() { int x = 1, *p = &x; return p; }"), "no living object"),
    (lambda: c("int *p = malloc(4); free(p); free(p);"), "freed before"),
    (lambda: c('char s[2]; strcpy(s, "abc");'), "4 bytes at offset 0"),
    (lambda: c("char s[2] = {65, 66}; puts(s);"), "no terminating zero"),
    (lambda: c("int z = 0; return 1 / z;"), "division by zero"),
    (lambda: c('printf("%d %d", 1);'), "argument is missing"),
    (lambda: c("return f(0);", "int f(int n) { if (n) return 1; }"), "without returning"),
    (lambda: cobol("MOVE 5 TO I DISPLAY E(I)."), "offset 4 of an object of 4"),
    (lambda: cobol("MOVE 3 TO I DISPLAY S(2:I)."), "3 bytes at offset 1"),
    (lambda: cobol("COMPUTE F = 10 ** I.", HUGE), "out of range"),
    (lambda: cobol(f"DISPLAY FUNCTION INTEGER({'9 ** I * ' * 4} 1).", HUGE), "too many digits"),
    (lambda: cobol("DISPLAY L.", "LINKAGE SECTION. 01 L PIC X."), "null pointer"),
]


@pytest.mark.parametrize(("unit", "cause"), FAULTS)
def test_a_meaningless_act_ends_as_fault(unit, cause):
    kind, message = outcome(unit())
    assert kind == "fault"
    assert cause in message


@pytest.mark.parametrize("data", ["01 F COMP-1. 01 I PIC 99 VALUE 50.", HUGE])
def test_a_float_that_overflows_is_a_size_error(data):
    unit = cobol('COMPUTE F = 10 ** I ON SIZE ERROR DISPLAY "over".', data)
    assert cognir.run(unit).stdout == "over\n"


def test_a_function_at_a_pole_gives_infinity_as_in_glibc():
    calls = "atanh(z - 1), lgamma(z), tgamma(-z), pow(-z, -1), fma(1 / z, -1, 0)"
    unit = c(f'double z = 0; printf("%g %g %g %g %g", {calls});', "#include <math.h>")
    assert cognir.run(unit).stdout == "-inf inf -inf -inf -inf"


def test_a_table_that_depends_on_its_own_record_cannot_be_run():
    code = cobol_program("01 R. 05 E PIC X OCCURS 1 TO 5 DEPENDING ON R.", "DISPLAY R.")
    assert cognir.run(cognir.parse_text(code, "cobol")).outcome == "unsupported"


def test_clearing_the_last_exception_goes_on():
    assert cognir.run(cobol('SET LAST EXCEPTION TO OFF DISPLAY "on".')).stdout == "on\n"


def test_a_subscript_may_reach_the_rest_of_its_record():
    assert cognir.run(cobol("MOVE 4 TO I DISPLAY E(I).")).stdout == "7\n"


@pytest.mark.parametrize(
    "statement", ["EXEC CICS RETURN END-EXEC", 'CALL "ELSEWHERE"', 'CALL "SYSTEM" USING "ls"']
)
def test_what_cannot_be_run_stops_the_run_where_it_is_reached(statement):
    result = cognir.run(
        cobol(f'DISPLAY "before"\nIF I = 1 {statement} END-IF\n{statement}\nDISPLAY "after".')
    )
    assert (result.outcome, result.stdout, result.diagnostic.line) == ("unsupported", "before\n", 9)


def test_nothing_reaches_the_host(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("real").write_text("private")
    result = cognir.run(
        c('fputs("x", fopen("made", "w")); remove("real"); return !fopen("real", "r");')
    )
    assert (result.status, result.files) == (1, {"made": b"x"})
    assert outcome(c('system("touch made");'))[0] == "unsupported"
    assert [path.name for path in tmp_path.iterdir()] == ["real"]


@pytest.mark.parametrize(
    "adding",
    [
        lambda n: c(f'FILE *f = fopen("L", "w"); for (int i = {n}; i--; fflush(f)) {LOG}'),
        lambda n: c(f'FILE *f; for (int i = {n}; i--; fclose(f)) f = fopen("L", "a"), {LOG}'),
        lambda n: lower_cleanly(EXTENDING.format(n), "cobol"),
    ],
    ids=["fflush", "append", "extend"],
)
def test_adding_to_a_file_takes_the_same_steps_however_long_it_is(adding):
    short, long = cognir.run(adding(500)), cognir.run(adding(1000))
    assert long.files == {"L": b"%80d" % 1 * 1000}
    assert long.steps <= 2 * short.steps


@pytest.mark.parametrize(
    "counting",
    [
        'for (p = strtok(p, " "); p; p = strtok(0, " ")) n += atoi(p) / 7;',
        "for (long x; x = strtol(p, &p, 10);) n += x / 7;",
        "for (double x; x = strtod(p, &p);) n += x / 7;",
        "while (p = strchr(p, ' ')) p++, n++;",
        'while (p = strstr(p, "7 ")) p++, n++;',
        "while (p = memchr(p, ' ', text + sizeof text - p)) p++, n++;",
        'while (p = strpbrk(p + strspn(p, " "), " ")) n++;',
        "for (int *all = 0; *p; p += 2) all = realloc(all, 400 * ++n), all[n - 1] = n;",
    ],
)
def test_working_through_a_text_takes_steps_in_proportion(counting):
    def run(count):
        filling = f'for (int i = 0; i < {count}; i++) memcpy(p + 2 * i, "7 ", 2);'
        body = f'int n = 0; char *p = text; {filling} {counting} printf("%d", n);'
        return cognir.run(c(body, f"char text[{2 * count + 1}];"))

    short, long = run(2000), run(4000)
    assert long.stdout == "4000"
    assert long.steps <= 2.05 * short.steps


@pytest.mark.parametrize(
    "taking",
    [
        'UNSTRING S DELIMITED BY ALL " " INTO W WITH POINTER P',
        "UNSTRING S INTO W WITH POINTER P",
        'STRING "7 " DELIMITED BY SIZE INTO S WITH POINTER P MOVE S TO W',
        "MOVE S(P:) TO W ADD 2 TO P",
    ],
)
def test_a_part_of_a_long_field_takes_no_more_steps_than_of_a_short_one(taking):
    def run(size):
        data = f'01 S PIC X({size}) VALUE ALL "7 ". 01 W PIC XX. 01 P PIC 9(5) VALUE 1.'
        return cognir.run(cobol(f"PERFORM 2000 TIMES {taking} END-PERFORM DISPLAY W P.", data))

    short, long = run(5000), run(50_000)
    assert long.stdout == "7 04001\n"
    assert long.steps <= 1.05 * short.steps


def test_the_clock_and_the_random_numbers_are_given():
    unit = cobol("DISPLAY FUNCTION CURRENT-DATE(1:8) FUNCTION RANDOM.")
    first, again = cognir.run(unit).stdout, cognir.run(unit).stdout
    other = cognir.run(unit, seed=7, now=datetime(2031, 5, 6)).stdout
    assert first == again
    assert (first[:8], other[:8]) == ("20000101", "20310506")
    assert first[8:] != other[8:]


def test_units_call_each_other_across_languages():
    main = cobol('MOVE "abc" TO S CALL "upper" USING S BY VALUE 2 DISPLAY S STOP RUN.')
    helper = lower_cleanly("int upper(char *s, int n) { while (n--) s[n] -= 32; return 9; }", "c")
    result = cognir.run([main, helper])
    assert (result.stdout, result.status) == ("ABc\n", 9)


def test_a_stop_names_the_unit_that_it_is_in():
    helper = lower_cleanly("int shared;\nint f(void) { return 1 / shared; }", "c", "helper.c")
    stop = cognir.run([c("return f();", "int f(void);"), helper]).diagnostic
    assert (stop.path, stop.line) == ("helper.c", 2)


def test_a_run_that_stopped_leaves_nothing_for_the_next():
    program = cognir.prepare(
        c(
            'int n; scanf("%d", &n); big[n]++; printf("%d", big[1] + ++runs);',
            "int big[9000000], runs;",
        )
    )
    results = [program.run(text) for text in ("1", "-1", "1")]
    assert [(r.outcome, r.stdout) for r in results] == [
        ("finished", "2"),
        ("fault", ""),
        ("finished", "2"),
    ]


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda p: p.name)
def test_a_mangled_program_always_has_an_outcome(path):
    rng, pieces = random.Random(0), re.split(r"([\w-]+)", path.read_text(encoding="utf-8"))
    outcomes = set()
    for _ in range(40):
        mangled = pieces.copy()
        for _ in range(rng.randint(1, 2)):
            mangled[rng.randrange(1, len(pieces), 2)] = rng.choice(pieces[1::2])
        unit = cognir.parse_text("".join(mangled), "c" if path.suffix == ".c" else "cobol")
        with contextlib.suppress(cognir.CognirError):
            outcomes.add(cognir.run(unit, max_steps=20_000).outcome)
    assert len(outcomes) > 1
