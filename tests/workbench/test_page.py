"""The explorer, in headless Chromium."""

import shutil

import pytest
from workbench.programs import PAYROLL, awkward_unit

import cognir

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a unit's page. It must log no error, and ask for nothing but itself."""
    tab, problems = browser.new_page(), []
    address = (tmp_path / "page.html").as_uri()
    tab.on("pageerror", problems.append)
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("request", lambda request: request.url == address or problems.append(request.url))

    def visit(unit):
        cognir.explore(unit, tmp_path / "page.html")
        tab.goto(address)
        return tab

    yield visit
    tab.close()
    assert problems == []


@pytest.fixture
def page(visit):
    return visit(cognir.parse(PAYROLL))


def lit(page, name):
    return page.evaluate("name => [...CSS.highlights.get(name)].map(String)", name)


def click_source(page, line, text):
    page.locator(f'.line[data-line="{line}"] span', has_text=text).first.click()


def chosen_row(page):
    return page.locator("#tree [aria-selected=true]")


def test_source_and_tree_select_each_other(page):
    click_source(page, 29, "HOURS")
    expect(chosen_row(page)).to_contain_text("MemberHOURS")
    page.locator("#tree .row", has_text="ADD GROSS TO TOTAL").click()
    assert lit(page, "chosen") == ["ADD GROSS TO TOTAL"]


def test_a_symbol_lights_up_its_uses(page):
    page.get_by_role("tab", name="Symbols").click()
    page.locator("#symbols .row", has_text="HOURS").click()
    assert (lit(page, "reads"), lit(page, "writes")) == (["HOURS"] * 3, [])
    page.keyboard.press("n")
    page.keyboard.press("n")
    expect(page.locator("footer")).to_contain_text("Line 29")


def test_search_and_the_keyboard(page):
    page.keyboard.press("/")
    page.keyboard.type("gross")
    page.keyboard.press("Enter")
    expect(page.locator("#symbol")).to_contain_text("GROSS field packed s5.2")
    for key in ("Escape", "1", "ArrowDown", "ArrowRight", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(chosen_row(page)).to_contain_text("DeclarePAY")


def test_graphs_follow_the_selection_and_lead_back_to_the_source(page):
    click_source(page, 34, "RATE")
    page.keyboard.press("3")
    expect(page.locator("#canvas")).to_contain_text("Control flow of ADD-OVERTIME")
    page.get_by_label("View").select_option("calls")
    page.locator("#canvas text", has_text="PAY-WORKER").dblclick()
    page.locator("#canvas text", has_text="HOURS > 40").click()
    assert lit(page, "chosen")[0].startswith("IF HOURS > 40")
    page.get_by_label("View").select_option("layout")
    page.locator("#canvas text", has_text="WEEK-DAY").click()
    expect(page.locator("#symbol")).to_contain_text("offset 16")


def test_the_sbt_the_findings_and_the_theme(page):
    page.keyboard.press("4")
    assert page.locator("#sbt").text_content().split() == cognir.sbt(cognir.parse(PAYROLL))
    page.keyboard.press("5")
    expect(page.locator("#findings")).to_contain_text("Paragraph OLD-BONUS")
    page.keyboard.press("t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")


def test_source_text_stays_text(visit):
    page = visit(awkward_unit())
    expect(page.locator('.line[data-line="3"]')).to_contain_text("</script><b>&amp;")
    click_source(page, 5, "s")
    assert lit(page, "chosen") == ["s"]
    page.keyboard.press("3")
    expect(page.locator("#canvas")).to_contain_text("</script><b>&amp;")
    assert page.locator("main b:not(aside b)").count() == 0
