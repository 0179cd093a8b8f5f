"""The page in Chromium. With none on the PATH these are skipped, unless FIDELITY_REQUIRE_BROWSER is set."""

import json
import os
import shutil
import subprocess

import pytest
from support import ROOT, edited

import fidelity
from fidelity.cli import main

SEED, EDITED = ROOT / "docs/example/seed.ledger", ROOT / "docs/example/edited.ledger"
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
MARKUP = (
    "</title></style></script><script>window.ran=1</script><img src=lure.png onerror=window.ran=1>"
    "\"' onfocus=window.ran=1 autofocus x='\"<!--"
)

IN_SIGHT = """id => {
    const target = document.getElementById(id), place = target.getBoundingClientRect();
    const frame = target.closest(".pane, .changes").getBoundingClientRect();
    return place.top >= Math.max(frame.top, 0) - 1 && place.bottom <= Math.min(frame.bottom, innerHeight) + 1;
}"""
# By the formula of WCAG 2, over every element that has text of its own.
LEAST_CONTRAST = """() => {
    const channels = colour => colour.match(/[\\d.]+/g).map(Number);
    const linear = value => (value /= 255) <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
    const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
    const behind = element => {
        const colour = channels(getComputedStyle(element).backgroundColor);
        return colour[3] === 0 ? behind(element.parentElement) : colour;
    };
    const hasText = element => element.matches(".sign") || [...element.childNodes].some(node => node.data?.trim());
    return Math.min(...[...document.querySelectorAll("main *")].filter(hasText).map(element => {
        const style = getComputedStyle(element);
        const ratio = light(channels(element.matches("text") ? style.fill : style.color)) / light(behind(element));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("FIDELITY_REQUIRE_BROWSER") else pytest.skip)("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=[*FLAGS.split(), "--disable-sync"])
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. The test fails if it asks for anything else, or logs an error."""
    pages, events = [], []

    def open_page(result, fragment="", **settings):
        path = tmp_path / f"page-{len(pages)}.html"
        path.write_text(result if isinstance(result, str) else fidelity.to_html(result))
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 720}, **settings})
        pages.append(page)
        page.set_default_timeout(60_000)
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or events.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(str(what)))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert events == []


def focused(page):
    return page.evaluate("document.activeElement.id || document.activeElement.textContent")


def position(page):
    return page.inner_text("[role=status]")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def assert_shown(page, anchor):
    for suffix in ("", "-seed", "-candidate"):
        page.wait_for_function(IN_SIGHT, arg=anchor + suffix)


def history_of(folder, label="tidy"):
    """Of 20 settings, step 1 alters one, step 2 drops five, and step 3 alters another."""
    path, store = folder / "settings.json", folder / "store"
    data = {f"key {number}": number for number in range(20)}
    path.write_text(json.dumps(data, indent=1))
    shorter = dict(list(data.items())[:15]) | {"key 1": 91}
    for each in (data | {"key 1": 91}, shorter, shorter | {"key 8": 98}):
        with fidelity.guard(path, allow=[{"path": "*"}], label=label, store=store) as step:
            step.path.write_text(json.dumps(each, indent=1))
    return fidelity.history(path, store=store)


@pytest.mark.parametrize("with_policy", [True, False], ids=["as it is", "without its security policy"])
def test_markup_in_a_document_a_name_a_label_or_a_message_stays_text(visit, tmp_path, with_policy):
    name = f"{MARKUP}.txt"
    seed = {name: f"Pay 100 now.\n\n{MARKUP}\n", "b.json": json.dumps({MARKUP: 1})}
    candidate = {name: f"Pay {MARKUP} now.\n\n{MARKUP}\n", "b.json": json.dumps({MARKUP: 2})}
    verdict = fidelity.check(seed, candidate, validators=[lambda path: f"bad\n{MARKUP}"])
    lone = fidelity.check({name: "one"}, {name: "two"})
    places = [".pane.seed .lines", ".pane.candidate .lines", ".file > summary", ".faults pre"]
    for result, selectors in ((verdict, places), (lone, ["h1", "title"]), (history_of(tmp_path, MARKUP), ["td.name"])):
        html = fidelity.to_html(result)
        page = visit(html if with_policy else edited(html, "Content-Security-Policy", "nothing"))
        press(page, "n", "n")
        assert position(page).startswith("Change")
        assert page.evaluate("window.ran") is None
        assert page.locator("script").count() == page.locator("style").count() == 1
        assert page.locator("img, [onerror], [onfocus], [autofocus]").count() == 0
        for selector in selectors:
            assert MARKUP in "".join(page.locator(selector).all_text_contents()), selector


def test_a_thousand_changes_by_keyboard(visit):
    def ledger(raised):
        amounts = (100 + number + raised * (number % 2) for number in range(2_000))
        return "".join(f"2024-01-01 Shop {n}\n  Food  ${amount}\n  Bank\n\n" for n, amount in enumerate(amounts))

    page = visit(fidelity.check(ledger(0), ledger(5_000), "accounting", allow=[{"before": "101"}]))
    press(page, "Tab")
    assert focused(page) == "Skip to the changes"
    press(page, "Enter", "Tab")
    assert focused(page) == "Previous"
    for keys, number in ((["n"], 1), (["n", "ArrowDown"], 3), (["End"], 1_000), (["n", "p", "p"], 999)):
        press(page, *keys)
        assert (focused(page), position(page)) == (f"change-{number}", f"Change {number:,} of 1,000")
        assert_shown(page, f"change-{number}")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    for key, expected in (("s", "$2097"), ("c", "$7097"), ("l", "change-999")):
        press(page, key)
        assert focused(page) == expected
    # Past its two links, the Tab key leaves the list.
    press(page, "Tab", "Tab", "Tab")
    assert page.evaluate("document.activeElement.ariaLabel") == "Seed"
    press(page, "/")
    page.keyboard.insert_text("shop 1001 ")
    press(page, "Enter")
    assert (focused(page), position(page)) == ("change-501", "Change 1 of 1 (999 filtered out)")
    assert_shown(page, "change-501")


@pytest.fixture(scope="module")
def distant():
    """An addition, a corruption and a deletion, far apart and on other lines on each side."""
    lines = [f"entry {number} " + "filler " * 40 for number in range(300)]
    candidate = [*lines[:20], "new", "newer", *lines[20:150], edited(lines[150], "150", "999"), *lines[151:280]]
    texts = ({"a.log": "\n".join(side)} for side in (lines, [*candidate, *lines[283:]]))
    verdict = fidelity.check(*texts, "text", allow=[{"kind": "added"}])
    return verdict, {change.kind: f"change-{number}" for number, change in enumerate(verdict.report.changes, 1)}


def test_list_seed_and_candidate_lead_to_each_other(visit, distant):
    verdict, anchors = distant
    page = visit(verdict, "#" + anchors["corrupted"])
    assert_shown(page, anchors["corrupted"])
    page.click(f"#{anchors['deleted']} .path")
    assert_shown(page, anchors["deleted"])
    page.locator(".candidate .mark.added").first.click()
    assert focused(page) == anchors["added"]
    assert_shown(page, anchors["added"])
    page.click(".seed .mark.corrupted")
    assert_shown(page, anchors["corrupted"])

    page.select_option("[name=status]", "permitted")
    assert page.locator(".changes li:visible").count() == 1
    # A link to a change that is filtered out lifts the filter.
    page.click(f".faults a[href='#{anchors['deleted']}']")
    assert page.locator(".changes li:visible").count() == 3
    assert_shown(page, anchors["deleted"])
    page.click("button:text('Previous')")
    assert (focused(page), position(page)) == ("Previous", "Change 2 of 3")


def test_with_no_script_the_links_and_the_folds_work(visit, distant):
    verdict, anchors = distant
    page = visit(verdict, java_script_enabled=False)
    assert page.locator(".controls:visible, .keys:visible").count() == 0
    page.click(f"#{anchors['deleted']} >> text=place in the candidate")
    assert page.evaluate(IN_SIGHT, f"{anchors['deleted']}-candidate")
    line = page.locator(".seed li", has_text="entry 100 ")
    assert not line.is_visible()
    page.locator(".seed .fold", has_text="entry 100 ").locator("summary").click()
    assert line.is_visible()


def test_a_history_has_its_curve_its_steps_and_their_changes(visit, tmp_path):
    page = visit(history_of(tmp_path))
    dots = page.locator(".chart .curve-0 circle").all()
    heights = [float(dot.get_attribute("cy")) for dot in dots]
    falls = [height - heights[0] for height in heights]
    assert [fall / falls[1] for fall in falls] == pytest.approx([0, 1, 6, 7], abs=0.05)
    assert page.locator(".chart .curve-1 circle").count() == 3
    assert page.locator(".flag text").all_text_contents() == ["−25.0"]
    assert page.get_attribute(".flag line", "x1") == dots[2].get_attribute("cx")
    assert page.locator("tr", has_text="Flagged").get_attribute("id") == "step-2"
    assert page.locator(".changes a").all_text_contents() == ["step 1 (tidy)", "step 3 (tidy)", "step 2 (tidy)"]
    page.click("#change-2 a")
    assert page.get_attribute(":target", "id") == "step-3"


def test_the_keys_go_through_several_documents(visit, tmp_path, monkeypatch, capsys):
    folder = tmp_path / "repository"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name, value in (("GIT_CONFIG_GLOBAL", os.devnull), ("GIT_CONFIG_NOSYSTEM", "1")):
        monkeypatch.setenv(name, value)
    paths = [folder / "a.json", folder / "b.json"]
    for path in paths:
        path.write_text('{"port": 80}')
    for command in ("init -q", "add .", "-c user.name=A -c user.email=a@example.org commit -qm first"):
        subprocess.run(["git", *command.split()], check=True)
    for path in paths:
        path.write_text('{"port": 81}')
    main(["git", "--format", "html"])
    page = visit(capsys.readouterr().out)
    assert page.locator(".plain a").all_text_contents() == ["a.json", "b.json"]
    for number in (1, 2, 1):
        press(page, "n")
        assert focused(page) == f"document-{number}-change-1"
        assert_shown(page, focused(page))


def test_contrast_in_light_and_dark_and_a_narrow_screen(visit, tmp_path):
    for result in (fidelity.check(SEED, EDITED, allow=[{"severity": "minor"}]), history_of(tmp_path)):
        page = visit(result, viewport={"width": 320, "height": 640})
        press(page, "n")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert 4.5 <= page.evaluate(LEAST_CONTRAST) < 21
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2
