"""Recipes: the DELEGATE-52 layout, loose text, Markdown, and Cooklang as its specification defines it."""

import re
import textwrap

import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

TART, MARKDOWN, BUNS, SOUP = (
    (FIXTURES / "recipe" / name).read_text(encoding="utf-8")
    for name in ("plum-tart.txt", "plum-tart.md", "buns.txt", "lentil-soup.cook")
)
STEPS = "PLUM TART (for 8 people) > PREPARATION STEPS"


def swapped(text, first, second):
    return edited(edited(edited(text, first, "\0"), second, first), "\0", second)


def as_ingredient(words):
    return f"Ingredient 1: {words} salt\n\nStep 1: Stir.\n"


def as_step(words):
    return f"Ingredient 1: salt\n\nStep 1: Give it {words} and stir.\n"


def as_cooklang(words):
    return {"a.cook": f"Add @salt{{{'%'.join(words.rsplit(' ', 1))}}} and stir.\n"}


def names(text, kind="ingredient"):
    return [node.key or node.shown for node in nodes(fidelity.parse(text, "recipe"), kind)]


@pytest.mark.parametrize(
    ("seed", "old", "new", "path"),
    [
        (TART, "1/2 tsp fine", "1/2 tbsp fine", "fine salt > quantity"),
        (TART, "250 g", "25 g", "plain flour > quantity"),
        (TART, "1 kg", "1 g", "ripe plums > quantity"),
        (TART, "1/2 tsp salt", "1/2 tbsp salt", f"{STEPS} > step 1 > word 9"),
        (TART, "180°C", "180°F", f"{STEPS} > step 5 > word 4"),
        (TART, "30 minutes", "30 hours", f"{STEPS} > step 2 > word 6"),
        (TART, "two eggs", "three eggs", f"{STEPS} > step 4 > word 2"),
        (BUNS, "1 t salt", "1 T salt", "salt > quantity"),
        (BUNS, "ten minutes", "ten hours", "Method > step 1 > word 8"),
        (BUNS, "a teaspoon", "a tablespoon", "Method > step 3 > word 8"),
        (SOUP, "1/2%tsp", "1/2%tbsp", "Base > step 1 > cumin > quantity"),
        (SOUP, "8%minutes", "8%hours", "Base > step 1 > timer > time"),
        (SOUP, "95°C", "95°F", "Base > step 2 > word 12"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_measure_is_critical(seed, old, new, path):
    assert summary(fidelity.score(seed, edited(seed, old, new))) == [(path, "corrupted", "critical")]


@pytest.mark.parametrize("recipe", [as_ingredient, as_step, as_cooklang])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1 tsp", "1 tbsp"),
        ("1 t", "1 T"),
        ("1 teaspoon", "1 tablespoon"),
        ("½ cup", "¼ cup"),
        ("1½ cups", "11/2 cups"),
        ("1/3 cup", "0.3 cup"),
        ("2 oz", "2 fl oz"),
        ("1.000 g", "1 g"),
        ("2-3 cups", "2 cups"),
        ("1.000 kg", "1 kg"),
        ("1 Prise", "1 Tasse"),
        ("5 ml", "5 l"),
    ],
)
def test_another_amount_or_unit_is_critical_wherever_it_stands(recipe, old, new):
    assert {change.severity for change in fidelity.score(recipe(old), recipe(new), "recipe").changes} == {"critical"}


@pytest.mark.parametrize("recipe", [as_ingredient, as_step, as_cooklang])
@pytest.mark.parametrize(
    "spellings",
    [
        ("½ cup", "1/2 cup", "0.5 cups", ".5 cup", "0,5 cup", "1⁄2 cup"),
        ("1½ tsp", "1 ½ t", "1 1/2 teaspoons", "1-1/2 tsp", "3/2 tsp", "1.50 tsp."),
        ("⅓ tbsp", "1/3 T", "1/3 Tablespoon", "1/3 Tbsp"),
        ("2-3 g", "2 – 3 grams", "2 to 3 g"),
    ],
)
def test_spellings_of_one_quantity_are_the_same(recipe, spellings):
    for other in spellings[1:]:
        assert_intact(recipe(spellings[0]), recipe(other), "recipe")


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("180°C", "180 degrees Celsius", True),
        ("180 C", "180℃", True),
        ("350F", "350 °F", True),
        ("350F", "350C", False),
        ("350°F", "350°", False),
        ("2 heaped tsp", "2 heaped teaspoons", True),
        ("450/500°C", "900/1000°C", False),
        ("10 min", "10 minutes", True),
        ("10 min", "10 sec", False),
        ("2 C flour", "2°C flour", False),
        ("00 flour", "0 flour", False),
        ("the all-\npurpose flour", "the all-purpose flour", True),
        ("a rest as in step\n2. Wait", "a rest as in step 2. Wait", True),
        ("[this](a/1.50.png)", "[this](a/1.5.png)", False),
    ],
)
def test_what_is_the_same_in_a_step(first, second, is_same):
    assert_same_or_changed(as_step(first), as_step(second), is_same, "recipe")


def test_ingredients_may_stand_in_any_order():
    assert_intact(TART, swapped(TART, "Ingredient 1: 250 g plain flour", "Ingredient 5: 2 eggs"))
    assert_intact(TART, swapped(TART, "250 g plain flour", "icing sugar for dusting"))
    assert_intact(MARKDOWN, swapped(MARKDOWN, "2 eggs", "icing sugar for dusting"))
    assert_intact(BUNS, swapped(BUNS, "3 cups strong flour", "warm milk"))


def test_renumbering_counts_where_a_step_cites_the_numbers():
    seed = edited(TART, "Beat two eggs", "Beat Ingredient 5")
    report = fidelity.score(seed, swapped(seed, "250 g plain flour", "2 eggs"))
    assert {change.path for change in report.changes} == {"eggs > number", "plain flour > number"}


@pytest.mark.parametrize(
    ("seed", "first", "second"),
    [
        (TART, "Chill the dough for 30 minutes.", "Beat two eggs with the cream and pour them over the fruit."),
        (MARKDOWN, "Chill the dough for 30 min.", "Beat two eggs with the cream and pour them over the fruit."),
        (BUNS, *BUNS.split("\n\n")[5:7]),
        (SOUP, *SOUP.split("\n\n")[3:5]),
    ],
    ids=["labelled", "markdown", "loose", "cooklang"],
)
def test_steps_may_not(seed, first, second):
    report = fidelity.score(seed, swapped(seed, first, second))
    assert ("moved", "critical") in {(change.kind, change.severity) for change in report.changes}


def test_swapped_quantities_are_two_changes():
    report = fidelity.score(TART, swapped(TART, "250 g", "125 g"))
    assert [change.path for change in report.changes] == ["plain flour > quantity", "cold butter, diced > quantity"]


@pytest.mark.parametrize(
    "layout",
    [
        "## Ingredients\n### Dough\n- 1 egg\n- {}\n### Icing\n- 1 lemon\n- {}\n",
        "Ingredients\n- Dough\n  - 1 egg\n  - {}\n- Icing\n  - 1 lemon\n  - {}\n",
        "Ingredients\n**Dough**\n- 1 egg\n- {}\n\n**Icing**\n- 1 lemon\n- {}\n",
        "Ingredients\nDough\n- 1 egg\n- {}\nIcing\n- 1 lemon\n- {}\n",
        "Ingredients\n\nDough\n1 egg\n{}\n\nIcing\n1 lemon\n{}\n",
        "Ingredients\n1 egg\n{}\nFor the icing\n1 lemon\n{}\n",
    ],
)
def test_an_ingredient_belongs_to_its_part(layout):
    sugars = "50 g sugar", "200 g sugar"
    report = fidelity.score(layout.format(*sugars), layout.format(*sugars[::-1]), "recipe")
    assert {change.severity for change in report.changes} == {"critical"}
    assert_intact(layout.format(*sugars), swapped(layout.format(*sugars), "1 lemon", "200 g sugar"), "recipe")


def test_an_ingredient_moved_to_another_part_names_it():
    change = only_change(BUNS, edited(edited(BUNS, "1 t salt\n", ""), "200 g sugar\n", "200 g sugar\n1 t salt\n"))
    assert (change.path, change.before, change.after) == ("salt > section", "Ingredients", "For the icing")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pancakes\n\n2 eggs\n100 g flour\nsalt\n\nWhisk it all.\n", ["eggs", "flour", "salt"]),
        ("## Zutaten\n1. 1,5 l Milch\n2. Salz\n\n## Zubereitung\n- 10 Minuten kochen\n", ["Milch", "Salz"]),
        ("Ingredients\n| Item | Amount |\n|---|---|\n| flour | 200 g |\n| milk | 1 cup |\n", ["flour", "milk"]),
        ("- Prep time: 30 min\n- Servings: 4\n\n## You need\n- Flour: 200 g\n", ["Flour"]),
        ("Ingredients:\n- 1 egg\n\nWHAT NEXT:\n- Crack it\n- Fry it\n", ["egg"]),
        ("Ingredients:\n- Stale bread.\n- 1 egg\n\n- Crack it.\n- Fry it.\n", ["Stale bread.", "egg"]),
        ("Ingredients:\n- 1 egg\n\n1. Crack it\n2. Fry it\n", ["egg"]),
        ("| Item | Amount | Unit | Note |\n|---|---|---|---|\n| flour | 500 | g | fine |\n", ["flour | fine"]),
        ("Ingredients:\n1 egg\nsalt\n\nCrack it\nFry it\n", ["egg", "salt"]),
    ],
)
def test_loose_lists(text, expected):
    assert names(text) == expected


@pytest.mark.parametrize("seed", [TART, MARKDOWN, BUNS], ids=["labelled", "markdown", "loose"])
def test_an_edit_to_one_line_leaves_the_others_alone(seed):
    lines = seed.split("\n")
    for index, line in enumerate(lines):
        for damaged in (line[:-1] + "x", line[:4] + "x" + line[4:], None):
            if any(map(str.isalpha, line)):
                candidate = [*lines[:index], *filter(None, [damaged]), *lines[index + 1 :]]
                report = fidelity.score(seed, "\n".join(candidate))
                assert not report.intact
                assert len(report.changes) <= 3, (damaged or line, summary(report))
                assert report.score > 0.75, (damaged or line, summary(report))


@pytest.mark.parametrize("seed", [TART, MARKDOWN])
def test_wrapping_is_no_change(seed):
    for width in range(30, 70):
        lines = (textwrap.fill(line, width, subsequent_indent="   ") for line in seed.split("\n"))
        assert_intact(seed, "\n".join(lines), "recipe")


@pytest.mark.parametrize("indent", ["", "  "])
@pytest.mark.parametrize("bullet", ["", "- "])
def test_an_ingredient_may_be_wrapped(bullet, indent):
    items = "200 g plain flour, sifted twice through a Fine Sieve", "2 eggs", "salt", "pepper"
    seed = "Ingredients:\n" + "".join(f"{bullet}{item}\n" for item in items)
    for width in range(20, 52):
        wrapped = "\n".join(textwrap.fill(line, width, subsequent_indent=indent) for line in seed.split("\n"))
        assert fidelity.score(seed, wrapped, "recipe").intact, wrapped
    for joint in ("Sieve\n", "salt\n"):
        assert not fidelity.score(seed, edited(seed, joint, joint.replace("\n", " ")), "recipe").intact


@pytest.mark.parametrize("recipe", [as_ingredient, as_cooklang])
@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("250 g", "255 g", True),
        ("250 g", "256 g", False),
        ("1 kg", "990 g", True),
        ("100-200 g", "101-202 g", True),
        ("1 tsp", "1 tbsp", False),
        ("1.000 g", "1 g", False),
    ],
)
def test_tolerance_applies_to_the_amount_alone(recipe, old, new, is_same):
    assert fidelity.score(recipe(old), recipe(new), "recipe", options={"relative_tolerance": 0.02}).intact == is_same


def test_a_recipe_split_over_files_is_intact():
    cut = TART.index("## PREPARATION")
    assert_intact({"tart.txt": TART}, {"shopping.txt": TART[:cut], "method.txt": TART[cut:]})


@pytest.mark.parametrize(
    ("old", "new"),
    [("Step 3:", "Step 4:"), ("Step 5:", "Step 1:"), ("Tip 2:", "Tip 3:"), ("Ingredient 7:", "Ingredient 2:")],
)
def test_a_wrong_number_is_a_problem(old, new):
    report = fidelity.score(TART, edited(TART, old, new))
    assert set(codes(report)) == {"wrong-number"}
    assert not report.changes


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Ingredient 1: 1 cup water\n", "Ingredient 3: 1 tsp salt\n\nStep 1: Boil it.\n"),
        ("Ingredient 1: 1 cup water\n\nStep 1: Boil it.\n", "Tip 2: Keep it cold.\n\nTip 3: Drink it soon.\n"),
    ],
)
def test_merging_sheets_that_were_misnumbered_brings_no_new_problem(first, second):
    sheets = {"a.txt": first, "b.txt": second}
    assert [problem.code for problem in fidelity.parse(sheets, "recipe").problems] == ["wrong-number"]
    assert fidelity.score(sheets, {"all.txt": f"{first}\n{second}"}, "recipe").intact


def test_a_count_may_go_on_in_another_file():
    cut = TART.index("Step 3:")
    assert_intact({"tart.txt": TART}, {"a.txt": TART[:cut], "b.txt": TART[cut:]})


def test_markdown_may_number_every_step_one():
    assert_intact(MARKDOWN, re.sub(r"(?m)^\d\.", "1.", MARKDOWN))


@pytest.mark.parametrize(
    "text",
    [
        SOUP,
        "Top with @1000 island dressing{ } and @chilli, then @🧂 in a #7-inch pan{2}.\n",
        "Mail me @ home about recipe # 5, then let it ~rest a while.\n",
        "Add @milk{1 / 2 %cup} [- or @cream -] and @olive\noil{1%tbsp} -- not @lard\n-- nor @suet\nand stir.\n",
    ],
    ids=["soup", "names", "no marks", "comments"],
)
def test_cooklang_is_read_as_its_own_parser_reads_it(text):
    cooklang = pytest.importorskip("cooklang")
    theirs = [step for section in cooklang.parse(text).sections for step in section.steps]
    ours = list(nodes(fidelity.parse({"a.cook": text}), "step"))
    assert len(ours) == len(theirs)
    for node, step in zip(ours, theirs, strict=True):
        for kind, items in (("ingredient", step.ingredients), ("cookware", step.cookware), ("timer", step.timers)):
            marks = [each for each in node.children if each.kind.name == kind]
            assert [mark.title for mark in marks] == [item.name or kind for item in items]
            amounts = [
                float(each.meaning.split()[0])
                for mark in marks
                for each in mark.children[:1]
                if each.meaning[0].isdigit()
            ]
            values = [(item.quantity.value, item.quantity.unit) for item in items if item.quantity]
            assert amounts == [
                value * (1000 if unit == "l" else 1) for value, unit in values if not isinstance(value, str)
            ]


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("@salt,", "@salt{},", True),
        ("{250%g}", "{ 250 % grams }", True),
        ("== To finish ==", "= To finish", True),
        ("chopped)\nwith", "chopped) with", True),
        ("@salt,", "salt,", False),
        ("#blender", "@blender", False),
        ("{250%g}", "{250g}", False),
        ("{250%g}", "{=250%g}", False),
        ("@red lentils{", "red @lentils{", False),
        (" -- keep the heat low", "", False),
    ],
)
def test_what_is_the_same_in_cooklang(old, new, is_same):
    assert_same_or_changed(SOUP, edited(SOUP, old, new), is_same)


@pytest.mark.parametrize(("old", "new"), [("{250%g}", "{250%g"), ("ones -]", "ones")])
def test_unclosed_cooklang_costs_only_its_step(old, new):
    report = fidelity.score(SOUP, edited(SOUP, old, new))
    assert codes(report) == ["syntax"]
    assert all(change.path.startswith("Base") for change in report.changes)


@pytest.mark.parametrize(
    "text",
    [
        "# Success\n\n## Ingredients\n\n- patience\n- 2 good friends\n\n## Steps\n\n1. Begin.\n",
        "She weighed out the ingredients:\n200 g of flour, as her mother had.\n\n1. It rained.\n",
        f"# The layout\n\n```\n{TART}```\n",
        "# Syntax\n\nWrite `@flour{200%g}` for an ingredient.\n",
    ],
)
def test_other_text_is_not_claimed(text):
    for name in ("a.txt", None):
        assert "recipe" not in likely_domains(name, text)
