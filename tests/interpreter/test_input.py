"""Standard input gives the same, whether it comes whole or a byte at a time."""

import io

import pytest

import cognir
from support import cobol_program, lower_cleanly

TEXT = b"12 \n\n 3.5e1 word\nab\ncd#x\nlast"


class Trickle(io.BytesIO):
    def read1(self, _):
        return self.read(1)


# What gcc's program prints, and how much of the input it needs.
CASES = [
    ("fflush(stdin); fclose(stdin);", "", 0),
    ('scanf("%d", &n); printf("%d", n);', "12", 4),
    ('scanf("%d%lf%s", &n, &x, s); printf("%g %s", x, s);', "35 word", 17),
    ('scanf("%4c", s); printf("%s%d", s, feof(stdin));', "12 \n0", 4),
    ('scanf("%*[^#]%n", &n); printf("%d%c", n, getchar());', "22#", 25),
    ('scanf("%*d "); ungetc(getchar(), stdin); puts(gets(s));', "3.5e1 word\n", 17),
    ('printf("%d", (int) fread(s, 1, 6, stdin));', "6", 17),
    ('while (scanf("%s", s) == 1) printf("%d", feof(stdin));', "000001", 29),
    ('while (scanf("%c", s) == 1) n += feof(stdin); printf("%d%d", n, feof(stdin));', "01", 29),
    ("fseek(stdin, -4, SEEK_END); puts(fgets(s, 9, stdin));", "last\n", 29),
]


@pytest.mark.parametrize(("body", "expected", "needed"), CASES)
def test_c_waits_only_for_the_lines_that_it_reads(body, expected, needed):
    code = f"#include <stdio.h>\nint n; double x; char s[40];\nint main() {{ {body} }}"
    program, stream = cognir.prepare(lower_cleanly(code, "c")), Trickle(TEXT)
    assert program.run(TEXT).stdout == program.run(stream).stdout == expected
    assert stream.tell() == needed


def test_accept_takes_one_line_without_its_ending():
    unit = lower_cleanly(cobol_program("01 S PIC X(3).", 'ACCEPT S DISPLAY S "|".'), "cobol")
    stream = Trickle(b"ab\r\ncd\r\n")
    assert (cognir.run(unit, stream).stdout, stream.tell()) == ("ab |\n", 4)


def test_input_without_end_runs_out_of_memory():
    unit = lower_cleanly("int main() { return getchar(); }", "c")
    assert cognir.run(unit, io.BytesIO(b"1" * 10**5), max_memory=10**4).outcome == "limit"
