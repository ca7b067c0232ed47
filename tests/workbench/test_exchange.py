"""Ecore and XMI, held against pyecore with none of cognir's classes."""

import subprocess
import sys

import pytest
from pyecore.resources import URI, ResourceSet
from workbench.programs import PAYROLL, STOCK, awkward_unit

import cognir
from cognir.backends.xmi import from_xmi
from support import ROOT, data_set

UNITS = [
    lambda: cognir.parse(PAYROLL),
    lambda: cognir.parse(STOCK),
    lambda: cognir.parse(ROOT / "tests" / "cobol" / "sample.cbl"),
    lambda: cognir.parse_text("int f(int a, int b) { return a + ; }", "c"),
    awkward_unit,
]


@pytest.fixture
def resources(tmp_path):
    (tmp_path / "cognir.ecore").write_text(cognir.describe_metamodel(), encoding="utf-8")
    found = ResourceSet()
    (package,) = found.get_resource(URI(str(tmp_path / "cognir.ecore"))).contents
    found.metamodel_registry[package.nsURI] = package
    return found


def load(resources, unit, path):
    path.write_text(cognir.ir(unit, "xmi"), encoding="utf-8")
    return resources.get_resource(URI(str(path)))


def test_the_package_has_abstract_classes_containment_links_enums_and_documentation(resources):
    package = resources.metamodel_registry["urn:cognir:ir:1"]
    member = package.getEClassifier("Member")
    assert [(c.name, c.abstract) for c in member.eSuperTypes] == [("Expression", True)]
    assert member.findEStructuralFeature("record").containment
    assert not member.findEStructuralFeature("symbol").containment
    assert [each.name for each in package.getEClassifier("Access").eLiterals][:2] == [
        "read",
        "write",
    ]
    assert "bytes into" in member.eAnnotations[0].details["documentation"]


def test_pyecore_reads_an_instance(resources, tmp_path):
    unit = cognir.parse(PAYROLL)
    (root,) = load(resources, unit, tmp_path / "unit.xmi").contents
    found = list(root.ast.eAllContents())
    assert len(found) == sum(1 for _ in cognir.walk(unit.ast)) - 1
    gross = next(o for o in found if o.eClass.name == "Member" and o.symbol.name == "GROSS")
    assert (gross.type.usage.name, gross.symbol.parent.name) == ("packed", "PAY")
    assert root.sources.files[0].text[slice(*gross.span)] == "GROSS"


@pytest.mark.parametrize("make", UNITS)
def test_what_we_write_and_what_pyecore_writes_again_both_load_back(make, resources, tmp_path):
    unit = make()
    load(resources, unit, tmp_path / "ours.xmi").save(output=URI(str(tmp_path / "theirs.xmi")))
    assert cognir.parse(tmp_path / "ours.xmi") == unit
    assert cognir.parse(tmp_path / "theirs.xmi") == unit


@pytest.mark.parametrize("name", ["cobol-all", "c-run"])
def test_judge_programs_load_back(name):
    for row in data_set(name)[::15]:
        unit = cognir.parse_text(row["code"], row["language"])
        assert from_xmi(cognir.ir(unit, "xmi")) == unit


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('formatVersion="1"', 'formatVersion="7"', "format version 7"),
        ("urn:cognir:ir:1", "urn:cognir:ir:8", "format version 8"),
        ("urn:cognir:ir:1", "urn:other", "not an IR"),
        ("?>", '?><!DOCTYPE x [<!ENTITY e "text">]>', "DOCTYPE"),
        ("?>", '?><!DOCTYPE x SYSTEM "other.dtd">', "DOCTYPE"),
        ("</ast>", "</as>", "not well-formed"),
        ("cognir:Perform", "cognir:Statement", "damaged"),
        ("cognir:Perform", "cognir:Number", "damaged"),
        ('symbol="s1"', 'symbol="t1"', "damaged"),
        ('symbol="s1"', 'symbol="other.xmi#s1"', "damaged"),
        ("<ast ", '<ast href="other.xmi#unit" ', "has no `href`"),
        ("storage=", "storge=", "has no `storge`"),
        ('base="0"', 'base="5"', "damaged"),
        ('result="t0"', 'result="t1"', "damaged"),
    ],
)
def test_what_is_wrong_with_a_file_is_named(old, new, message):
    text = cognir.ir(cognir.parse(PAYROLL), "xmi")
    assert old in text
    with pytest.raises(cognir.CognirError, match=message):
        from_xmi(text.replace(old, new))


def test_heavy_libraries_load_only_when_used():
    code = (
        "import sys, cognir, cognir.cli\n"
        f"unit = cognir.parse({str(PAYROLL)!r})\n"
        "cognir.ir(unit, 'xmi'), cognir.picture(unit).render('dot'), cognir.analyse(unit)\n"
        "print(*{'networkx', 'pyecore', 'lxml', 'pygraphviz'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"
