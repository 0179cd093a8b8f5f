import re
import textwrap

import pytest

import fidelity
from tests.support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

BOARD, NOTICES, POSTING, CAREERS = (
    (FIXTURES / "jobboard" / name).read_text(encoding="utf-8")
    for name in ("board.txt", "notices.txt", "posting.md", "careers.md")
)


def changes(seed, candidate):
    return summary(fidelity.score(seed, candidate, "jobboard"))


def between(text, first, following):
    return text[text.index(first) : text.index(following)]


def swapped(text, first, second):
    return edited(edited(text, first, "\0"), second, first).replace("\0", second)


@pytest.mark.parametrize(
    ("seed", "old", "new", "path", "severity"),
    [
        (BOARD, "Night Baker", "Day Baker", "JOB-0002 > title", "critical"),
        (BOARD, "Larkfield", "Larkspur", "JOB-0001 > company", "critical"),
        (BOARD, "Albany, NY", "Albany, GA", "JOB-0002 > location", "critical"),
        (BOARD, "$24.50/hour", "$24.50/year", "JOB-0002 > salary", "critical"),
        (BOARD, "$165,000", "$16,500", "JOB-0001 > salary", "critical"),
        (BOARD, "Part-time", "Seasonal", "JOB-0002 > type", "major"),
        (BOARD, "2031-02-12", "2031-12-02", "JOB-0002 > posted", "major"),
        (BOARD, "Dover", "Lewes", "JOB-0004 > location", "critical"),
        (BOARD, "Example Library", "Example Museum", "JOB-0004 > company", "critical"),
        (BOARD, "Total Jobs: 4", "Total Jobs: 5", "total jobs", "critical"),
        (NOTICES, "North Pier", "South Pier", "Ticket Clerk, Estuary Lines > location", "critical"),
        (NOTICES, "heights", "figures", "Ferry Mechanic, Estuary Lines > Requirements > item 2 > word 4", "major"),
        (POSTING, "Glaze Chemist", "Glazier", "Tidewater Kilns > front matter > title", "critical"),
        (POSTING, "yearly", "monthly", "Tidewater Kilns > Salary > paragraph > word 5", "critical"),
        (CAREERS, "Test Engineer", "Test Pilot", "Test Engineer > title", "critical"),
        (CAREERS, "Boise", "Nampa", "Buyer > location", "critical"),
        (CAREERS, "Elko", "Ely", "Careers at Larkfield > Seasonal roles > table > Driver > location", "critical"),
    ],
    ids=lambda value: value[:16],
)
def test_one_edit(seed, old, new, path, severity):
    assert changes(seed, edited(seed, old, new)) == [(path, "corrupted", severity)]


@pytest.mark.parametrize(
    "seed",
    [
        "Welder\nAcme | Reno\n\nWe make boilers.\n",
        "# Welder\n\n**Acme** | Reno\n\nWe make boilers.\n",
        "Welder\nCompany\nAcme\n\nLocation\nReno\n\nWe make boilers.\n",
        "title: Welder\ncompany: Acme\nlocation: Reno\n\nWe make boilers.\n",
        "Position: Welder\nEmployer: Acme\nPlace of work: Reno\nWe make boilers.\n",
        "JOB-7 | Welder | Acme | Reno | $30/hour\n\nWe make boilers.\n",
        "## Welder\n\nWe make boilers.\n\n__Company__: Acme\n\n__Location__: Reno\n",
    ],
)
def test_looser_layouts(seed):
    for word, severity in (("Welder", "critical"), ("Acme", "critical"), ("Reno", "critical"), ("make", "major")):
        assert only_change(seed, edited(seed, word, "Other"), "jobboard").severity == severity


@pytest.mark.parametrize(
    ("seed", "first", "second"),
    [
        (BOARD, between(BOARD, "[JOB-0001]", "[JOB-0002]"), between(BOARD, "[JOB-0003]", "[JOB-0004]")),
        (BOARD, "Company: Larkfield Pumps", "Posted: 2031-01-05"),
        (BOARD, "Last Updated: 2031-03-15", "Region: Example County"),
        (BOARD, "python", "spark"),
        (NOTICES, between(NOTICES, "Job title: F", "Job title: T"), between(NOTICES, "Job title: T", "-----")),
        (NOTICES, "Job title: Ticket Clerk", "Pay: £12.40 an hour"),
        (POSTING, "**Company:** Tidewater Kilns", "**Travel:**\nUp to 10% of the year."),
        (CAREERS, between(CAREERS, "## Test", "## Buyer"), between(CAREERS, "## Buyer", "## Seasonal")),
        (CAREERS, "| Packer | Reno, NV | $19/hour | 12 |", "| Driver | Elko, NV | $23/hour | 8 |"),
    ],
    ids=lambda value: value[:16],
)
def test_the_order_of_postings_fields_and_skills_is_free(seed, first, second):
    assert_intact(seed, swapped(seed, first, second), "jobboard")


@pytest.mark.parametrize(
    ("seed", "first", "second"),
    [
        (BOARD, "Salary: $165,000/year", "Salary: $98,000/year"),
        (BOARD, "python", "sourdough"),
        (NOTICES, "Five years with marine engines", "A head for heights"),
        (NOTICES, "You will sell tickets and answer the telephone.", between(NOTICES, "You will keep", "\n\nReq")),
        ("# Cook\n\n## Required\n\nSkills: a, b\n\n## Welcome\n\nSkills: c, d\n", "a, b", "c, d"),
        ("# Cook\n\nLocation: Reno\nPay: $20\nLocation: Elko\nPay: $30\n", "Pay: $20", "Pay: $30"),
        ("Cook\n\nWe need one.\n\nPay: $20\n\nWaiter\n\nWe need two.\n\nHours: 9\n", "Pay: $20", "Hours: 9"),
    ],
    ids=lambda value: value[:16],
)
def test_what_changes_its_posting_or_section_is_a_change(seed, first, second):
    assert changes(seed, swapped(seed, first, second))


def test_a_posting_under_another_heading_is_a_change():
    cook, waiter = "[JOB-1] Cook\nPay: $20\n\n---\n\n", "[JOB-2] Waiter\nPay: $18\n\n---\n\n"
    assert changes(f"# Open jobs\n\n{cook}{waiter}# Filled jobs\n", f"# Open jobs\n\n{cook}# Filled jobs\n\n{waiter}")


@pytest.mark.parametrize(
    ("seed", "old", "new", "other"),
    [
        (BOARD, "$165,000", "$165000", "$165.000"),
        (BOARD, "2031-01-05", "January 5, 2031", "May 1, 2031"),
        (BOARD, "Type: Part-time", "**TYPE:** Part-time", "Term: Part-time"),
        (NOTICES, "• A head", "- A head", "    - A head"),
        (POSTING, "- Advise customers", "- Advise\n  customers", "- Advise\n- customers"),
        (CAREERS, "| Packer | Reno, NV |", "|Packer|Reno, NV   |", "| Packer Reno, | NV |"),
    ],
    ids=lambda value: value[:16],
)
def test_spelling(seed, old, new, other):
    assert_intact(seed, edited(seed, old, new), "jobboard")
    assert changes(seed, edited(seed, old, other))


@pytest.mark.parametrize("width", [14, 23, 37, 60, 10_000])
def test_wrapping_is_intact(width):
    candidate = "\n".join(textwrap.fill(line, width, break_long_words=False) for line in BOARD.split("\n"))
    assert changes(BOARD, candidate) == []
    candidate = edited(candidate, "Anywhere", "Nowhere")
    change = only_change(BOARD, candidate, "jobboard")
    assert (change.path, change.severity) == ("JOB-0003 > location", "critical")
    assert "Nowhere" in candidate.split("\n")[change.candidate.end_line - 1]


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [
        (BOARD, edited(BOARD, "\nSalary: $165", " Salary: $165")),
        (BOARD, edited(BOARD, "\nPosted: 2031-01", " Posted: 2031-01")),
        (BOARD, edited(BOARD, "\n\n---\n\n[JOB-0002]", " [JOB-0002]")),
        (BOARD, edited(edited(BOARD, "Salary: $98,000/year\n", ""), "three.", "three. Salary: $98,000/year")),
        (NOTICES, edited(NOTICES, "\nClosing date", " Closing date")),
        (NOTICES, edited(NOTICES, "weekends\n\nYou", "weekends You")),
        (CAREERS, edited(CAREERS, "\n| Driver", " | Driver")),
    ],
    ids=["pay", "date", "postings", "into a description", "an unknown key", "a paragraph", "rows"],
)
def test_a_field_run_into_other_text_is_a_change(seed, candidate):
    assert changes(seed, candidate)


def test_an_unknown_key_in_wrapped_prose_may_be_unwrapped():
    seed = "# Cook\n\nPay: $20\n\nYou will run the grill on five nights of the week.\nNote: bring your own knives.\n"
    assert_intact(seed, edited(seed, "\nNote", " Note"), "jobboard")


@pytest.mark.parametrize("start", ["Note: bring", "Salary: see", "- and", "2. Then"])
def test_wrapping_may_make_a_line_look_like_something_else(start):
    seed = f"# Cook\n\nPay: $20\n\nYou will run the grill. {start} your own knives.\n"
    assert changes(seed, edited(seed, f" {start}", f"\n{start}")) == []


@pytest.mark.parametrize("line", ["- Advise", "From £48,000"])
def test_joining_items_or_a_heading_is_more_than_wrapping(line):
    assert changes(POSTING, re.sub(rf"\n+(?={line})", " ", POSTING))


@pytest.mark.parametrize("header", ["", "# Open positions\n\n"])
def test_postings_may_have_only_a_heading(header):
    cook, waiter = "## Cook\n\nRun the grill.\n\n", "## Waiter\n\nServe the guests.\n\n"
    seed = header + cook + waiter
    assert_intact(seed, header + waiter + cook, "jobboard")
    assert changes(seed, edited(seed, "Waiter", "Porter")) == [("Waiter > title", "corrupted", "critical")]
    assert changes(seed, swapped(seed, "Run the grill.", "Serve the guests."))


@pytest.mark.parametrize("title", ["# Cook", "## Cook"])
def test_the_sections_of_one_posting_keep_their_order(title):
    team, town = "## The team\n\nWe are five.\n\n", "## Our town\n\nIt is small.\n\n"
    assert changes(f"{title}\n\n{team}{town}", f"{title}\n\n{town}{team}")


def test_a_board_with_one_posting_keeps_its_header():
    candidate = edited(NOTICES, between(NOTICES, "Job title: F", "Job title: T"), "")
    assert changes(NOTICES, candidate) == [("Ferry Mechanic, Estuary Lines", "deleted", "critical")]
    parts = re.split("(?=## Buyer|## Seasonal)", CAREERS)
    assert_intact(CAREERS, {f"part{index}.md": part for index, part in enumerate(parts)}, "jobboard")


def test_text_that_crosses_a_rule_leaves_its_posting():
    seed = "Title: Cook\nPay: $20\n\nNights only.\n\n---\n\nTitle: Waiter\nPay: $18\n"
    assert changes(seed, swapped(seed, "Nights only.", "---"))


def test_a_row_of_dashes_is_content():
    seed = "| Title | Pay |\n|-|-|\n| Cook | $20 |\n"
    assert changes(seed + "| - | - |\n", seed)


def test_usual_keys_may_be_in_lower_case():
    assert_intact("title: Cook\ntype: nights\nskills: a, b\n", "skills: b, a\ntype: nights\ntitle: Cook\n", "jobboard")


def test_essential_values_are_half_of_a_long_posting_on_a_board():
    seed = "".join(f"[JOB-{n}] Cook\nPay: $20\nDescription: {'Run the grill. ' * 40}\n\n" for n in (1, 2))
    candidate = edited(seed, "[JOB-2] Cook\nPay: $20", "[JOB-3] Chef\nPay: $30")
    assert fidelity.score(seed, candidate, "jobboard").corruption == pytest.approx(0.25)


@pytest.mark.parametrize(("starred", "same"), [("*a b*", True), ("(**a**)", True), ("`*a*`", False), ("x/*a*", False)])
def test_underscores_are_stars_only_as_emphasis(starred, same):
    seed = f"# Cook\n\n- Use {starred} here\n"
    assert fidelity.score(seed, seed.replace("*", "_"), "jobboard").intact == same


def test_a_lost_posting_is_one_deletion():
    candidate = edited(BOARD, between(BOARD, "[JOB-0002]", "[JOB-0003]"), "")
    assert changes(BOARD, candidate) == [("JOB-0002", "deleted", "critical")]


@pytest.mark.parametrize("seed", [BOARD, NOTICES, POSTING], ids=["board", "notices", "posting"])
def test_a_misspelt_key_is_a_local_change(seed):
    for key in re.finditer(r"(?m)^\W*[A-Z][\w ]+:", seed):
        candidate = f"{seed[: key.end() - 1]}x{seed[key.end() - 1 :]}"
        assert 1 <= len(changes(seed, candidate)) <= 2, key[0]


def test_a_lost_first_line_does_not_shift_the_postings_below():
    seed = "".join(f"Title: Cook {n}\n\nCompany: Inn {n}\n\nPay: ${n}0\n\n" for n in range(1, 6))
    assert len(list(nodes(fidelity.parse(seed, "jobboard"), "posting"))) == 5
    assert only_change(seed, edited(seed, "Title: Cook 1\n\n", ""), "jobboard").kind == "deleted"


def test_a_split_over_files_is_intact():
    part = between(BOARD, "[JOB-0002]", "[JOB-0003]")
    assert_intact(BOARD, {"yearly.txt": edited(BOARD, part, ""), "hourly.txt": part}, "jobboard")


def test_a_rule_at_the_top_is_no_front_matter():
    seed = "Title: Cook: Nights\nPay: $20\n---\nTitle: Waiter\nPay: $18\n"
    assert_intact(seed, "---\n" + seed, "jobboard")


def test_broken_front_matter_is_a_problem():
    assert "syntax" in codes(fidelity.score(POSTING, edited(POSTING, 'Chemist"', "Chemist"), "jobboard"))


@pytest.mark.parametrize(
    ("name", "text", "domain"),
    [
        ("jobs.txt", BOARD, "jobboard"),
        ("jobs.txt", NOTICES, "jobboard"),
        ("careers.md", CAREERS, "markdown"),
        ("cv.txt", "Title: Cook\nCompany: Example Inn\nLocation: Reno\n", "text"),
        ("log.txt", "[JOB-12] started\n[JOB-12] finished\n", "text"),
    ],
    ids=lambda value: value[:10],
)
def test_detection(name, text, domain):
    assert fidelity.parse({name: text}).domain == domain


@pytest.mark.parametrize("extra", ["", "Type: Night\n", "Skills: welding\n"])
def test_rules_and_indentation_mean_nothing(extra):
    seed = edited(BOARD, "Posted: 2031-01-05\n", f"{extra}Posted: 2031-01-05\n")
    assert_intact(seed, seed.replace("---\n", "").replace("\nCompany", "\n  Company"), "jobboard")


CARDS = [
    "Line Cook\nDiner One - Reno, NV\n$18 - $20 an hour\nCook breakfast for our guests.\n",
    "Clerk\nCity Hall\n$40,000 a year\nFile the papers of the town.\n",
    "Globex | Designer | Remote\nWe design things.\n",
]


def test_postings_with_no_keys_or_headings_may_stand_in_any_order():
    assert_intact("\n".join(CARDS), "\n".join(reversed(CARDS)), "jobboard")


@pytest.mark.parametrize(
    ("old", "new", "path", "kind"),
    [
        ("Line Cook", "Head Cook", "Line Cook > title", "corrupted"),
        ("Reno", "Elko", "Line Cook > byline", "corrupted"),
        ("a year", "a month", "Clerk > pay", "corrupted"),
        ("Globex", "Initech", "Globex | Designer | Remote > headline", "corrupted"),
        ("Line Cook\n", "", "Line Cook > title", "deleted"),
        ("City Hall\n", "", "Clerk > byline", "deleted"),
        ("$18 - $20 an hour\n", "", "Line Cook > pay", "deleted"),
    ],
)
def test_the_short_lines_that_open_a_posting_are_essential(old, new, path, kind):
    seed = "\n".join(CARDS)
    assert summary(fidelity.score(seed, edited(seed, old, new), "jobboard")) == [(path, kind, "critical")]


def test_a_field_that_is_left_blank_is_one_change():
    seed = "[JOB-1] Cook\nCompany: Acme\nType: Contract\nSalary: $55/hour\nPosted: 2031-01-05\n"
    assert only_change(seed, edited(seed, " Contract", ""), "jobboard").path.startswith("JOB-1 > type")


def test_a_code_fence_around_such_postings_is_only_an_addition():
    seed = "\n".join(CARDS)
    assert fidelity.score(seed, f"```\n{seed}```\n", "jobboard").retention == 1


def test_a_headline_under_a_title_opens_no_posting():
    seed = "Data Analyst\n\nAcme | Reno | Full-time\n\nWe count things.\n"
    assert only_change(seed, edited(seed, "Data", "Risk"), "jobboard").severity == "critical"
