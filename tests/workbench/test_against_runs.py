"""The interpreter checks the analyses."""

import tarfile

import pytest
from workbench.programs import PAYROLL, STOCK
from workbench.watching import inputs_by_problem, watch

import cognir
from cognir.analysis import control, effects, pointers, reaching
from support import cobol_program, data_file, data_rows, data_set, lower_cleanly

TIMECARDS = "ANN     451000\nBOB     101250\n\n"

TANGLED = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct node { int value; struct node *next; };
union word { int whole; char bytes[4]; };
struct flags { unsigned a : 3, b : 5; };
static int calls;
static int order(const void *a, const void *b) { calls++; return *(int *)a - *(int *)b; }
static int deep(int n, int *outer) {
  int own = n;
  if (n) deep(n - 1, &own);
  *outer += own;
  own = 0;
  return *outer;
}
static struct node *push(struct node *list, int value) {
  struct node *made = malloc(sizeof *made);
  made->value = value;
  made->next = list;
  return made;
}
int main(void) {
  int table[3] = {3, 1, 2}, sum = 0, *copy, *original = &sum;
  char text[] = "a b c";
  union word word;
  struct flags flags = {0};
  struct node *list = push(push(0, 1), 2);
  long hidden = (long)&sum;
  qsort(table, 3, sizeof(int), order);
  deep(3, &sum);
  *(int *)hidden += 1;
  memcpy(&copy, &original, sizeof copy);
  *copy += 1;
  word.whole = 1;
  word.bytes[1] = 2;
  flags.a = 1;
  flags.b = 2;
  for (char *part = strtok(text, " "); part; part = strtok(0, " ")) sum += *part;
  for (; list; list = list->next) sum += list->value;
  sum > 0 && (table[0] = 7);
  printf("%d %d %d %d %d %s\n", sum, word.whole, flags.a, table[0], calls, text);
}
"""


def assert_sound(unit, inputs, **budget):
    watcher = watch(unit, inputs, **budget)
    assert list(watcher.faults) == []
    return watcher.counts


def test_the_examples():
    assert assert_sound(cognir.parse(PAYROLL), [TIMECARDS])["reads"] > 10
    assert assert_sound(cognir.parse(STOCK), ["a 0 1 b 2 3"])["reads"] > 10


@pytest.mark.parametrize("largest_set", [32, 1])
def test_pointers_whether_or_not_they_are_pooled(monkeypatch, largest_set):
    monkeypatch.setattr(pointers, "_LARGEST_SET", largest_set)
    assert assert_sound(lower_cleanly(TANGLED, "c"), [""])["finished"] == 1


def test_variables_solved_in_several_batches(monkeypatch):
    monkeypatch.setattr(reaching, "_BATCH", 1)
    assert assert_sound(cognir.parse(PAYROLL), [TIMECARDS])["finished"] == 1


def test_a_variable_that_is_cut_less_finely(monkeypatch):
    monkeypatch.setattr(reaching, "_MOST_BITS", 1)
    monkeypatch.setattr(reaching, "_MOST_BITS_A_WRITE", 1)
    moves = "ACCEPT R MOVE 1 TO A MOVE 2 TO B MOVE 3 TO A DISPLAY R."
    unit = lower_cleanly(cobol_program("01 R. 05 A PIC 9. 05 B PIC 9. 05 C PIC 9.", moves), "cobol")
    assert assert_sound(unit, ["789"])["reads"] > 0


def test_calls_through_a_table_of_many_functions():
    numbers = range(40)
    code = (
        "".join(f"int *f{n}(int *p) {{ *p += {n}; return p; }}\n" for n in numbers)
        + f"int *(*table[])(int *) = {{{', '.join(f'f{n}' for n in numbers)}}};\n"
        + "int main(void) { int a = 1, *p = table[7](&a); *p += 1; return a; }"
    )
    unit = lower_cleanly(code, "c")
    assert assert_sound(unit, [""])["finished"] == 1
    analysis = cognir.analyse(unit)
    assert analysis.pointers.pooled_callees
    found = analysis.backward_slice(analysis.routine("main").body[-1])
    assert "*p += 7;" in map(analysis.text, found)


def test_the_check_sees_a_wrong_kill(monkeypatch):
    touch = effects.EffectFinder._touch
    monkeypatch.setattr(effects.EffectFinder, "_touch", lambda *given: touch(*given[:4], True))
    faults = watch(lower_cleanly(TANGLED.replace("sum > 0", "sum < 0"), "c"), [""]).faults
    assert any("reads table" in fault for fault in faults)


def test_the_check_sees_a_missing_edge(monkeypatch):
    monkeypatch.setattr(control, "_ENDS_THE_RUN", {"ACCEPT"})
    assert "no edge" in next(iter(watch(cognir.parse(PAYROLL), [TIMECARDS]).faults))


@pytest.mark.parametrize("name", ["cobol-all", "c-run"])
def test_judge_programs(name):
    inputs = inputs_by_problem(data_rows("samples.jsonl.gz"))
    rows = data_set(name)
    reads = 0
    for row in rows[:: max(len(rows) // 40, 1)]:
        unit = cognir.parse_text(row["code"], row["language"], path=str(row["index"]))
        reads += assert_sound(unit, inputs[row["problem"]][:2], max_steps=3000)["reads"]
    assert reads > 1000


def test_nist_programs_with_files_sorts_and_altered_jumps():
    wanted = {"NC102A", "NC218A", "NC247A", "IX107A", "RL101A", "SQ102A", "ST101A", "IC222A"}
    with tarfile.open(data_file("nist-cobol85.tar.xz")) as archive:
        members = (m for m in archive if m.name[-10:-4] in wanted)
        programs = {m.name: archive.extractfile(m).read().decode("latin-1") for m in members}
    assert len(programs) == len(wanted)
    for path, code in programs.items():
        assert assert_sound(cognir.parse_text(code, "cobol", path=path), [""])["steps"] > 50
