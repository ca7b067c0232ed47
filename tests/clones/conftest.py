"""Small estates, written afresh for each test."""

import re

import pytest
from click.testing import CliRunner

from cognir.cli import main
from support import cobol_program

LOAN_DATA = """\
01 BALANCE PIC S9(7)V99.
01 RATE PIC 9V999.
01 MONTHS PIC 999.
01 PAYMENT PIC 9(5)V99.
01 CHARGE PIC 9(5)V9.
01 NOTE-LINE PIC X(30).
"""
LOAN = """\
    MOVE 0 TO MONTHS
    PERFORM UNTIL BALANCE <= 0 OR MONTHS > 360
        COMPUTE CHARGE ROUNDED = BALANCE * RATE / 12
        ADD CHARGE TO BALANCE
        SUBTRACT PAYMENT FROM BALANCE
        ADD 1 TO MONTHS
    END-PERFORM
    IF BALANCE > 0
        MOVE 'NEVER PAID OFF' TO NOTE-LINE
    ELSE
        MOVE 'PAID OFF' TO NOTE-LINE
        COMPUTE PAYMENT = PAYMENT + BALANCE
    END-IF
    DISPLAY NOTE-LINE MONTHS
"""
CHECKSUM = """\
unsigned checksum(const char *text, int length) {
    unsigned low = 1;
    unsigned high = 0;
    for (int at = 0; at < length; at++) {
        low = (low + text[at]) % 65521;
        high = (high + low) % 65521;
        if (text[at] == 27)
            break;
    }
    if (high == low)
        high = high ^ 90;
    low = low | high << 16;
    return low;
}
"""


class Estate:
    loan, loan_data, checksum = LOAN, LOAN_DATA, CHECKSUM

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def cobol(self, name, paragraph=LOAN, edit=str):
        """A program with one paragraph as given, and another that is like no other program's."""
        own = "".join(f"    {self.filler(name, n)}\n" for n in range(12))
        procedure = f"OWN-WORK.\n{own}    .\nREPAY.\n{paragraph}    .\n"
        return self.write(name, edit(cobol_program(LOAN_DATA, procedure)))

    @staticmethod
    def filler(name, number):
        literals = " ".join(["'x'"] * (number + 1 + 13 * (sum(name.encode()) % 17)))
        return f"DISPLAY '{re.sub(r'[^a-z]', '', name)}' {literals}"

    @staticmethod
    def renamed(text):
        names = {"BALANCE": "OWED", "RATE": "APR", "MONTHS": "TERM", "CHARGE": "FEE"}
        names |= {"low": "a", "high": "b", "text": "data", "checksum": "adler"}
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)

    @staticmethod
    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def estate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Estate(tmp_path)
