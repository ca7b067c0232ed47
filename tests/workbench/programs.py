"""Programs and helpers that several of the workbench's tests use."""

from xml.etree import ElementTree

from click.testing import CliRunner

import cognir
from cognir.cli import main
from support import ROOT, cobol_program, lower_cleanly

PAYROLL = ROOT / "examples" / "tour" / "payroll.cbl"
STOCK = ROOT / "examples" / "tour" / "stock.c"
VIEWS = ("ast", "cfg", "dataflow", "calls", "layout")

AWKWARD = r"</script><b>&amp; \N ]]> _x0041_ {a|b} 😀"


def awkward_unit():
    """Its text, its names and its path all hold what some output format would act on."""
    literal = AWKWARD.replace("\\", "\\\\")
    code = (
        "#include <stdio.h>\n"
        "int main(void) {\n"
        f'  char *s = "{literal}";\n'
        '  puts("\\"\x01\udcff\ufffe"); /* \x0b <!-- */\n'
        "  return puts(s);\n"
        "}\n"
    )
    return lower_cleanly(code, "c", path='=1+1<"&\\N\udce9>.c')


def cobol(data, procedure):
    """The analysis of a program whose procedure starts on line 7, if `data` is one line."""
    return cognir.analyse(lower_cleanly(cobol_program(data, procedure), "cobol"))


def c(code):
    return cognir.analyse(lower_cleanly(code, "c"))


def texts(svg):
    found = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return [each.text.replace("\xa0", " ").strip() for each in found]


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
