"""Menus: the DELEGATE-52 layout, and menus as people type them."""

import textwrap

import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

HARBOUR, MARKDOWN, BISTRO, CAFE = (
    (FIXTURES / "foodmenu" / name).read_text(encoding="utf-8")
    for name in ("harbour.txt", "harbour.md", "bistro.txt", "cafe.md")
)


def menu(dish):
    return f"--- MAINS ---\n\n  Mutton Chop  $1.75\n  {dish}\n  Cider  $0.40\n"


def line_of(text, words):
    return next(line for line in text.splitlines(keepends=True) if words in line)


def moved(text, words, before):
    line, other = line_of(text, words), line_of(text, before)
    return edited(edited(text, line, ""), other, line + other)


def dishes(text):
    found = nodes(fidelity.parse(text, "foodmenu"), "dish")
    return [(dish.key, *(each.shown for each in dish.children if each.kind.name == "price")) for dish in found]


@pytest.mark.parametrize(
    ("seed", "old", "new", "path", "severity"),
    [
        (HARBOUR, "$1.25", "$12.5", "MAINS > LEEK PIE > price", "critical"),
        (HARBOUR, "$1.25", "£1.25", "MAINS > LEEK PIE > price", "critical"),
        (HARBOUR, "Mutton", "Lamb", "MAINS > Mutton Chop > name", "critical"),
        (HARBOUR, "MAINS", "ROASTS", "MAINS", "critical"),
        (HARBOUR, "with cream", "with leeks", "MAINS > LEEK PIE > description", "major"),
        (HARBOUR, "[G] (VG)", "[G] (V)", "STARTERS > Barley Broth > tag 2", "critical"),
        (BISTRO, "€12", "€13", "PIZZAS > Margherita > large", "critical"),
        (BISTRO, "3.00", "3.50", "Wine > Sparkling water > price", "critical"),
        (BISTRO, "parsley", "chives", "Starters > Snails > description", "major"),
        (CAFE, "£4.75", "£4.57", "Example Café > Desserts > Baked Apple > price", "critical"),
        (CAFE, "Dairy, Gluten", "Dairy, Egg", "Example Café > Desserts > Lemon Posset > Allergens", "critical"),
        (CAFE, "£3.40", "£4.30", "Example Café > Drinks > Flat white > price 2", "critical"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_field(seed, old, new, path, severity):
    assert summary(fidelity.score(seed, edited(seed, old, new))) == [(path, "corrupted", severity)]


@pytest.mark.parametrize(
    ("seed", "dish", "before", "sections"),
    [
        (HARBOUR, "Mutton Chop", "Barley Broth", ("MAINS", "STARTERS")),
        (HARBOUR, "Mutton Chop", "Cider", ("MAINS", "DRINKS")),
        (MARKDOWN, "Eggs Mimosa", "Pot of Tea", ("STARTERS", "DRINKS")),
        (BISTRO, "Oysters", "Margherita", ("Starters", "PIZZAS")),
    ],
    ids=["far", "just across the heading", "markdown", "loose"],
)
def test_a_dish_in_another_section_is_critical(seed, dish, before, sections):
    change = only_change(seed, moved(seed, dish, before))
    assert (change.path, change.kind, change.severity) == (f"{dish} > section", "corrupted", "critical")
    assert (change.before, change.after) == sections


def test_a_dish_moved_within_its_section_is_not():
    report = fidelity.score(HARBOUR, moved(HARBOUR, "Eggs Mimosa", "Potted Shrimps"))
    assert summary(report) == [("STARTERS > Eggs Mimosa", "moved", "major")]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("Pie  $5", "Pie $5.00", True),
        ("Pie  $5", "Pie.........$5", True),
        ("Pie  $5", "Pie . . . . . $ 5", True),
        ("Pie  $5", "Pie — 5,00 USD", True),
        ("Pie  $5", "Pie:\t$5", True),
        ("Pie  $5", "Pie ($5)", True),
        ("Pie  $5", "Pie\n    $5", True),
        ("Pie  $5", "Pie  5", False),
        ("Pie  $5", "Pie  A$5", False),
        ("Pie  $5", "Pie  -$5", False),
        ("Pie  $5", "Pie  +$5", False),
        ("Pie  $5", "Pie*  $5", False),
        ("Pie  $5", "Pie  $5+", False),
        ("Pie  $5", "Pie  $5 each", False),
        ("Pie 12", "Pie ..... 12.00", True),
        ("Pie 12", "Pie.....12", True),
        ("Pie  €5.50", "Pie  5,50€", True),
        ("Pie  CHF 12.-", "Pie  12.00 CHF", True),
        ("Pie  Rs. 1,200", "Pie  ₹1200", True),
        ("Pie  Rp 25.000", "Pie  Rp 25", False),
        ("Pie  $0.50", "Pie  50¢", True),
        ("Pie  $50", "Pie  50¢", False),
        ("Pie  $5 / $8", "Pie  $5.00 | $8.00", True),
        ("Pie  $5 / $8", "Pie  $8 / $5", False),
        ("Pie  small $5 / large $8", "Pie  $5 (small), $8 (large)", True),
        ("Pie  small $5 / large $8", "Pie\n    small $5\n    large $8", True),
        ("Pie  small $5 / large $8", "Pie  large $5 / small $8", False),
        ("Pie  $5  [G] (V)", "Pie (V)  $5  [G]", True),
        ("Pie  $5  [G] (V)", "Pie  $5  (V)", False),
        ("Pie  $5  (A)", "Pie  $5  [A]", False),
        ("Pie with leeks and cream  $5", "Pie with leeks\n    and cream  $5", True),
        ("LEEK PIE Baked with Stilton  $5", "LEEK PIE Baked with\n  Stilton  $5", True),
        ("LEEK PIE Baked in a deep dish  $5", "LEEK PIE Baked\n  in a deep\n  dish  $5", True),
        ("Pie - with leeks  $5", "Pie  $5\n    with leeks", True),
        ("Pie  $5\n    add egg for $1.50 more", "Pie  $5\n    add egg for $1.5\n    more", True),
        ("Pie  $5\n    with leeks", "Pie  $5", False),
        ("Pie  $5\n\n1. No refunds.", "Pie  $5\n\n7. No refunds.", False),
        ("7. Pie  $5", "8. Pie  $5", False),
    ],
)
def test_what_is_the_same(first, second, is_same):
    assert_same_or_changed(menu(first), menu(second), is_same, "foodmenu")


@pytest.mark.parametrize("indent", ["  ", "      "])
def test_wrapping_is_no_change(indent):
    for width in range(28, 70):
        lines = (
            textwrap.fill(line, width, subsequent_indent=indent) if "$" in line else line
            for line in HARBOUR.split("\n")
        )
        assert_intact(HARBOUR, "\n".join(lines))


@pytest.mark.parametrize(
    "seed",
    [
        "Mains\nFish and Chips - Beer battered North Sea cod with Maris Piper chips - £14.50 [G]\nRoast £16\n",
        "Suppen\nTomatensuppe mit Sahne und Basilikum (A, G) 5,90\nSalat 7,50 €\n",
        "# Menu\n- Triple Chicken Schezwan Fried Rice With Egg: 399\n- Naan: 40\n",
    ],
)
def test_a_dish_may_be_wrapped_before_a_capital(seed):
    for width in range(24, 48):
        wrapped = "\n".join(textwrap.fill(line, width) for line in seed.split("\n"))
        assert fidelity.score(seed, wrapped, "foodmenu").intact, wrapped


def test_two_dishes_on_one_line_are_a_change():
    assert not fidelity.score(HARBOUR, edited(HARBOUR, "\n  Mutton", " Mutton")).intact


@pytest.mark.parametrize(
    ("dish", "old", "new"),
    [
        ("Pie  $5  [G] [D]", " [G]", ""),
        ("Pie  $5  [a,c]", "a,c", "a"),
        ("Pie  $5  GF DF", " DF", ""),
        ("Pie  $5\n    with [N] pesto on top", "[N]", "[D]"),
        ("Pie  $5\n    may contain nuts", "nuts", "leeks"),
        ("Pie  $5\n    Allergens: none", "none", "oats"),
        ("Pie  $5\n    Contains: oats", "\n    Contains: oats", ""),
        ("| Pie | 5 | milk, celery |", ", celery", ""),
        ("Pie  $5\n\nThe sign [G] stands for gluten.\n", "gluten", "garlic"),
    ],
)
def test_a_changed_or_lost_allergen_is_critical(dish, old, new):
    assert only_change(menu(dish), menu(edited(dish, old, new)), "foodmenu").severity == "critical"


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [("$5", "$5.05", True), ("$5", "$5.06", False), ("$5", "£5", False), ("Rp 25.000", "Rp 25", False)],
)
def test_tolerance_applies_to_the_amount_alone(old, new, is_same):
    report = fidelity.score(menu(f"Pie  {old}"), menu(f"Pie  {new}"), "foodmenu", options={"tolerance": 0.05})
    assert report.intact == is_same


def test_a_lost_price_costs_only_the_price():
    report = fidelity.score(HARBOUR, edited(HARBOUR, "$1.75", ""))
    assert summary(report) == [("MAINS > Mutton Chop > price", "deleted", "critical")]


def test_a_description_belongs_to_its_dish():
    assert not fidelity.score(BISTRO, moved(BISTRO, "cheese crust", "six of them")).intact


def test_a_price_belongs_to_its_column():
    assert only_change(CAFE, edited(CAFE, "£2.10 | |", "| £2.10 |")).severity == "critical"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Soups\nBroth\n$5\nChowder\nWith clams, and bacon.\n$6\n", [("Broth", "$5"), ("Chowder", "$6")]),
        ("SOUPS\n\nBroth\n$5\nwith barley\nChowder\n$6\n", [("Broth", "$5"), ("Chowder", "$6")]),
        ("### Broth\n\nClear and hot.\n\n**Price:** 30 zł\n", [("Broth", "30 zł")]),
        ("### Keitto\n- Hinta: 5 €\n- Koko: iso\n- Allergeenit: maito\n", [("Keitto", "5 €")]),
        ("- Naan: 40\n- Roti, 7.99\n", [("Naan", "40"), ("Roti", "7.99")]),
        ("Merlot 2019 .... 8/30\nChicken 65 .... $9\n", [("Merlot 2019", "8", "30"), ("Chicken 65", "$9")]),
        ("Chablis, 1959  $4.00\nRioja 2019  8.50\n", [("Chablis, 1959", "$4.00"), ("Rioja 2019", "8.50")]),
        ("Date Pudding: $5\nCake  4.50  6.50\n", [("Date Pudding", "$5"), ("Cake", "4.50", "6.50")]),
        ("Broth $5 Clear and hot\nChowder - $6 - thick\n", [("Broth", "$5"), ("Chowder", "$6")]),
        ("LUNCH\n\n$8.50 Soup (V)\n$3 coffee\n", [("Soup", "$8.50"), ("coffee", "$3")]),
        ("Lunch\n8.50 Soup\n12 Club sandwich\n", [("Soup", "8.50"), ("Club sandwich", "12")]),
        ("mains\n\nsteak, fries 32\nsquid (gf) 16\n", [("steak, fries", "32"), ("squid", "16")]),
        ("| Price | Dish |\n|---|---|\n| $6.50 | Soup |\n", [("Soup", "$6.50")]),
        ("1. Soup\n2. Pie\n", [("1. Soup",), ("2. Pie",)]),
        ("Laksa £11 🌶\n", [("Laksa", "£11")]),
        ("Date: 1950-03-01\nTel: 555 0100\nOpen 9.00 - 17.00\nWe add 10% to bills over $50\n", []),
    ],
)
def test_loose_layouts(text, expected):
    assert dishes(text) == expected


@pytest.mark.parametrize("seed", [HARBOUR, MARKDOWN, BISTRO, CAFE], ids=["framed", "markdown", "loose", "cards"])
def test_an_edit_to_one_line_leaves_the_others_alone(seed):
    lines = seed.split("\n")
    for index, line in enumerate(lines):
        for damaged in (line[:-1] + "x", line[:4] + "x" + line[4:], None):
            if any(map(str.isalpha, line)):
                candidate = [*lines[:index], *filter(None, [damaged]), *lines[index + 1 :]]
                report = fidelity.score(seed, "\n".join(candidate))
                assert not report.intact
                spans = [span for change in report.changes for span in (change.seed, change.candidate) if span]
                assert all(index - 3 <= span.line <= span.end_line <= index + 5 for span in spans), damaged or line


def test_a_menu_split_over_files_is_intact():
    cut = HARBOUR.index("--- DRINKS")
    assert_intact({"menu.txt": HARBOUR}, {"food.txt": HARBOUR[:cut], "bar.txt": HARBOUR[cut:]})


@pytest.mark.parametrize(
    "text",
    [
        "# Pricing\n\n## Plans\n\n- Basic $5.00\n- Team $9.00\n- Company $20.00\n",
        "## Drinks\n\nWe met at six. The first round cost $12, which\nseemed a lot.\n",
        f"# The layout\n\n```\n{HARBOUR}```\n",
    ],
)
def test_other_text_is_not_claimed(text):
    for name in ("a.txt", None):
        assert "foodmenu" not in likely_domains(name, text)


@pytest.mark.parametrize(("price", "dish"), [("  $1.25", "LEEK PIE"), ("  $2.50", "ROAST BEEF")])
def test_a_dish_that_loses_its_price_does_not_take_the_next_one(price, dish):
    seed = "--- MAINS ---\n  LEEK PIE Baked with cream  $1.25\n  ROAST BEEF With gravy, peas  $2.50\n  Cider  $0.40\n"
    report = fidelity.score(seed, edited(seed, price, ""), "foodmenu")
    assert summary(report) == [(f"MAINS > {dish} > price", "deleted", "critical")]


def test_a_code_fence_joins_neither_a_heading_nor_a_dish():
    seed = "STARTERS\n\nGarlic Bread .... 4.50\nTomato Soup .... 5.00\n"
    report = fidelity.score(seed, f"```text\n{seed}```\n", "foodmenu")
    assert [(change.kind, change.after) for change in report.changes] == [("added", "```text"), ("added", "```")]
