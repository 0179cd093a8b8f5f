"""Documents come out of a reply as they went in."""

import json
import pickle
import random
import re

import pytest
from support import FIXTURES, codes

import fidelity
from fidelity import read_reply

CSV = "item,price\ntea,3\ncake,4\nsoup,6\nbread,2\n"
EDITED = CSV.replace("cake,4", "cake,5")
CODE = "import sys\n\n\ndef main():\n    print(sys.argv)\n    return 0\n"
GUIDE = (
    "# Tides\n\nInstall it:\n\n```bash\npip install tides\n```\n\nIt prints:\n\n```\nhigh 06:12\n```\n\nThat is all.\n"
)
FOLDER = {"data/menu.csv": CSV, "main.py": CODE}


def document_of(reply, seed=None):
    read = read_reply(reply, seed)
    assert read.problems == ()
    return read.document


@pytest.mark.parametrize("seed", [None, CSV, {"menu.csv": CSV}], ids=["none", "text", "named"])
@pytest.mark.parametrize(
    "reply",
    [
        "@",
        "Sure! Here is the updated table:\n\n@\nLet me know if you need anything else.",
        "Here's the revised CSV:\n@",
        "Certainly.\n\nI've updated the price of the cake.\n\n@",
        "Here is the updated file:\n\n---\n\n@\n---\n\nI hope this helps!",
        "Here is the updated file:\n\n@\nChanges made:\n\n- The cake costs 5.\n\nAnything else? Let me know if so.",
        "<think>\nPerhaps\n```csv\ncake,9\n```\n</think>\n\n@",
        "<thinking>I can't help with that. No, I can.</thinking>```csv\n@```",
        "The cake is on line 3.\n</think>\n\n```\n@```",
        "Let me see.\n<thinking>\n```\ndraft\n```\n</thinking>\n```\n@```",
        "```csv\n@```",
        "Voilà :\n\n~~~~~csv\n@~~~~~\n\nBonne journée.",
        "Here it is: ```csv\n@```",
        "```\n@`````\n",
        "```csv\n@```\n\nI changed one price. The rest of the file is unchanged.",
        "```csv\n@```\n\nI can't verify that the price is right, and I couldn't find another cake.",
        "## Updated table\n\n```csv\n@```\n\n## Explanation\n\nThe cake costs more.",
        "I changed\n```\ncake,4\n```\nto\n```\ncake,5\n```\nThe whole file:\n```\n@```",
        "```csv\n@```\nThe diff:\n```diff\n-cake,4\n+cake,5\n```\nView it:\n```bash\ncolumn -ts, menu.csv\n```",
        "```\n@```\n\nOnce more:\n\n```\n@```",
        "<document>\n@</document>",
        '```csv title="Menu"\n@```',
        "Sure!\n\n---\n\n@\n---\n\n**Changes made:**\n- The cake costs 5.\n\nLet me know!",
        "<answer>\n```csv\n@```\n</answer>",
    ],
)
def test_one_document(reply, seed):
    assert document_of(reply.replace("@", EDITED), seed) == EDITED


@pytest.mark.parametrize("seed", [None, FOLDER], ids=["none", "folder"])
@pytest.mark.parametrize(
    "layout",
    [
        "```{name}\n{text}```",
        "```text:{name}\n{text}```",
        "```python {name}\n{text}```",
        '```text title="{name}"\n{text}```',
        "```text filename={name}\n{text}```",
        "```<{name}>\n{text}```",
        "```./{name}\n{text}```",
        "### {name}\n\n```\n{text}```",
        "### 1. `{name}` (updated)\n\nOne line differs.\n\n```\n{text}```",
        "**{name}**\n```\n{text}```",
        "`{name}`:\n```\n{text}```",
        "{name}\n```\n{text}```",
        "**File:** `{name}`\n\n~~~\n{text}~~~",
        "Here is the new `{name}`:\n\n```\n{text}```",
        "<file_name>{name}</file_name>\n```\n{text}```",
        '<file name="{name}">\n{text}</file>',
        "<file path='{name}'>\n```\n{text}```\n</file>",
        '<file path="{name}">\n<![CDATA[\n{text}]]>\n</file>',
        "File: {name}\n{text}",
        "=== {name} ===\n{text}",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_named_files(layout, seed, gap):
    files = FOLDER | {"data/menu.csv": EDITED}
    assert document_of(gap.join(layout.format(name=name, text=text) for name, text in files.items()), seed) == files


@pytest.mark.parametrize("text", ["a,b", "1.5,2\n3,4\n", "Run `ls`", "Run:\n```\nls\n```", "```sh\nls\n```\n", ""])
def test_the_layout_of_delegate_52(text):
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    assert document_of(f"{fence}my notes.md\n{text}{fence}\n\n```b.txt\nb```") == {"my notes.md": text, "b.txt": "b"}


def test_a_fence_in_a_list_loses_the_indent_of_the_list():
    indented = "".join("   " + line if line.strip() else line for line in f"```python\n{CODE}```\n".splitlines(True))
    assert document_of(f"1. Save this:\n\n{indented}\n2. Run it.") == CODE


@pytest.mark.parametrize("seed", [None, GUIDE])
@pytest.mark.parametrize(
    "reply",
    [
        "@",
        "Here is the updated document:\n\n@",
        "```markdown\n@```",
        "Done:\n\n```\n@```\n\nPreview it with:\n\n```\ngrip\n```\n",
        "````md\n@````",
        "~~~\n@~~~",
    ],
)
@pytest.mark.parametrize("tight", [False, True])
def test_fences_within_a_document(reply, seed, tight):
    text = GUIDE.replace("06:12", "06:14")
    text = text.replace("\n\n", "\n") if tight else text
    assert document_of(reply.replace("@", text), seed) == text


@pytest.mark.parametrize(
    "text",
    [
        'PROMPT = """\n```\nquestion\n```\n"""\nprint(PROMPT)\n',
        'def f():\n    """Use it so:\n\n    ```\n    f()\n    ```\n    """\n',
        'FENCE = "```"\n# Blocks end with ```\nprint(FENCE)\n',
        "# So: ```python\nFENCE = 3\nprint(FENCE * 2, FENCE * 3)\n",
    ],
)
def test_fences_within_a_program(text):
    assert document_of(f"```python\n{text}```") == document_of(text, text) == text


@pytest.mark.parametrize(
    "text",
    [
        "Here is the updated table:\n\na,b\n\nLet me know if you need any other changes.\n",
        "<think>\nA tag of the document.\n</think>\nMore.\n",
        '<report>\n<file name="a.py">\n<error/>\n</file>\n</report>\n',
        "```python\nprint(1)\n```\n",
        "Title\n~~~~~\n\nText.\n\nOther\n~~~~~\n\nMore.\n",
        "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n",
    ],
)
def test_what_the_seed_has_is_content(text):
    assert document_of(text, text) == document_of(f"`````\n{text}`````", text) == text


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ann,\n\nWe meet on Friday.\n\nLet me know if you can come.\n",
        "I changed trains at Crewe.\n\nThe rain had not stopped.\n",
        "Here is the church, and here is the steeple.\n\nOpen the doors.\n",
        "Title\n~~~~~\n\nText.\n\nOther\n~~~~~\n\nMore.\n",
        "Dawn.\n\n~~~\n\nThe day was long, and nobody came.\n\n~~~\n\nDusk.\n",
        f"# Final report\n\n```python\n{CODE}```\n",
        '<?xml version="1.0"?>\n<report>\n<file name="a.py">\n<error/>\n</file>\n</report>\n',
    ],
)
def test_prose_that_only_resembles_a_reply_is_kept(text):
    assert document_of(text) == text


def test_a_paragraph_that_was_added_at_either_end_is_kept():
    seed = "We meet on Friday.\n\nBring a coat.\n"
    text = f"Dear Ann,\n\n{seed}\nLet me know if you can come.\n"
    assert document_of(text, seed) == text


def test_an_announcement_in_any_language_is_known_by_the_seed():
    assert document_of(f"Hier ist die Tabelle:\n\n{EDITED}", CSV) == EDITED


def test_unnamed_blocks_take_the_names_of_the_files_that_they_resemble():
    assert document_of(f"```python\n{CODE}```\n\n```csv\n{EDITED}```", FOLDER) == FOLDER | {"data/menu.csv": EDITED}
    assert document_of(EDITED, FOLDER) == document_of(f"```menu.csv\n{EDITED}```", FOLDER) == {"data/menu.csv": EDITED}


def test_a_name_on_the_first_line_of_a_block_is_dropped_only_if_the_seed_has_that_file():
    reply = f"```python\n# main.py\n{CODE}```"
    assert document_of(reply, FOLDER) == {"main.py": CODE}
    assert document_of(reply) == "# main.py\n" + CODE


@pytest.mark.parametrize("reply", ['```json {"a": 1}```', '```{"a":\n1}\n```', '```json {\n"a": 1}```'])
def test_a_document_may_begin_on_the_line_of_its_fence(reply):
    assert json.loads(document_of(reply)) == {"a": 1}


def test_the_original_may_be_shown_beside_the_new_version():
    assert document_of(f"Original:\n```\n{CSV}```\nUpdated:\n```\n{EDITED}```", CSV) == EDITED


def test_a_file_that_came_only_as_a_patch():
    read = read_reply(f"```menu.csv\n{EDITED}```\n```main.py\n@@ -1 +1 @@\n-import sys\n+import os\n```", FOLDER)
    assert (read.document, codes(read)) == ({"data/menu.csv": EDITED}, ["no-document"])


def test_the_gate_reads_a_reply():
    seed = {"menu.csv": CSV}
    assert fidelity.check(seed, f"Here it is:\n```csv\n{CSV}```", reply=True).passed
    assert not fidelity.check(seed, f"Here it is:\n```csv\n{CSV}", reply=True).passed


def test_a_command_is_not_the_file_that_it_runs():
    assert document_of(f"```main.py\n{CODE}```\nRun `main.py` so:\n```sh\npython main.py\n```") == {"main.py": CODE}


@pytest.mark.parametrize("seed", [None, CSV])
@pytest.mark.parametrize(
    "reply",
    [
        f"```\n{EDITED}```\nOr:\n```\n{CSV.replace('cake,4', 'cake,6')}```",
        f"```menu.csv\n{CSV}```\n```menu.csv\n{EDITED}```",
        "```csv\nitem,price\ntea,3\ncake,5\nsoup,6\n```\n\n```csv\nbread,2\n```",
        "```csv\nitem,price\ntea,3\ncake,5\nsoup,6\n```\nContinued from above:\n```csv\nbread,2\n```",
        f"```\n{EDITED}```\nAnd add this line too:\n```\nwine,9\n```",
        f"```menu.csv\n{EDITED}```\n\n```\nwine,9\n```",
    ],
)
def test_a_choice_is_never_made_in_silence(reply, seed):
    assert codes(read_reply(reply, seed)) == ["ambiguous-reply"]


def test_a_file_is_not_replaced_because_a_sentence_mentions_it():
    assert codes(read_reply(f"To match `main.py`, I changed the menu:\n```\n{EDITED}```", FOLDER)) == [
        "ambiguous-reply"
    ]


def test_a_listing_of_the_folder_is_no_file():
    assert document_of(f"Structure:\n```\napp/\n└── main.py\n```\n```main.py\n{CODE}```") == {"main.py": CODE}


def test_a_command_is_the_document_if_the_seed_is_one():
    assert document_of("```sh\necho price 5\n```", "echo price 4\n") == "echo price 5\n"


def test_a_document_that_gains_a_closing_tag_is_not_taken_for_reasoning():
    text = CSV.replace("soup", "</think>\nsoup")
    assert document_of(text, CSV) == text


def test_a_part_of_the_document_outside_its_block():
    (problem,) = read_reply("```\nitem,price\ntea,3\ncake,5\n```\nsoup,6\nbread,2\n", CSV).problems
    assert (problem.code, problem.span.line, problem.span.end_line) == ("ambiguous-reply", 6, 7)


@pytest.mark.parametrize(
    "name", [".git/a.txt", "../a.txt", "/etc/a.txt", "b/../../a.txt", "C:\\b\\a.txt", "..\\a.txt", "~/a.txt"]
)
@pytest.mark.parametrize("layout", ["```{}\ntext\n```", "File: {}\n```\ntext\n```", '<file name="{}">\ntext\n</file>'])
def test_no_name_leads_out_of_the_folder(name, layout):
    read = read_reply(layout.format(name))
    assert codes(read) == ["unsafe-name"]
    assert read.document in ({"a.txt": "text\n"}, {"b/a.txt": "text\n"}, {"etc/a.txt": "text\n"})


@pytest.mark.parametrize("opening", ["```csv", "~~~csv", "~~~", '<file name="menu.csv">'])
def test_a_reply_that_is_cut_off_keeps_what_came(opening):
    read = read_reply(f"Here it is:\n{opening}\n{CSV[:20]}", CSV)
    assert read.document in (CSV[:20], {"menu.csv": CSV[:20]})
    assert [(each.code, str(each.span)) for each in read.problems] == [("unclosed-fence", "<reply>:2")]


def test_a_nested_document_is_found_out_wherever_it_is_cut():
    reply = f"```markdown\n{GUIDE}```"
    for end in range(3, len(reply)):
        assert read_reply(reply[:end], GUIDE).problems, reply[:end]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        " \n",
        "```\n```",
        "<think>\nLet me",
        "<think>a</think>",
        "Here is the updated file:",
        b"PK\3\4\0\0\0\0",
        "```diff\n-cake,4\n+cake,5\n```",
        "I've updated the price of the cake.",
        "--- a/menu.csv\n+++ b/menu.csv\n@@ -3 +3 @@\n-cake,4\n+cake,5\n",
        "Run this:\n```bash\nsed -i s/4/5/ menu.csv\n```",
        "You can do it with this script:\n```python\nedit('menu.csv')\n```",
        "Your file is ready to download.",
    ],
)
def test_no_document(reply):
    read = read_reply(reply, CSV)
    assert (read.document, codes(read)) == ("", ["no-document"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_reply_reads_alike_however_it_was_saved(encoding, end):
    reply = "Sure:\n```café.txt\nthé\n\nau lait\n```\n".replace("\n", end).encode(encoding)
    assert document_of(reply) == {"café.txt": f"thé{end}{end}au lait{end}"}


def test_any_kind_of_seed(tmp_path):
    (tmp_path / "main.py").write_text(CODE)
    (tmp_path / "menu.csv").write_text(CSV, "utf-16")
    for seed in (tmp_path, fidelity.parse(tmp_path)):
        assert document_of(EDITED, seed) == {"menu.csv": EDITED}


def test_a_reply_pickles_and_only_a_wrong_type_raises():
    read = read_reply("```a.txt\n[...]")
    assert pickle.loads(pickle.dumps(read)) == read
    with pytest.raises(fidelity.SourceError, match="str or bytes, not NoneType"):
        read_reply(None)


@pytest.mark.parametrize("folder", sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
def test_fixtures_come_back_the_same(folder):
    for path in sorted(each for each in folder.iterdir() if each.is_file() and each.suffix != ".tree")[:2]:
        text = path.read_bytes().decode(errors="replace")
        if "\ufffd" in text or "\0" in text or "\ufeff" in text or not text.endswith("\n"):
            continue
        for seed in (None, text):
            for reply in ("@", "Here is the result:\n\n```\n@```\n\nI hope this helps!"):
                assert document_of(reply.replace("@", text), seed) == text


def test_no_content_raises_and_every_span_lies_in_the_reply():
    pieces = ["```", "````", "~~~", "\n", "\n", "\n\n", "\r", "  ", "a.txt", "../", "<file name='a'>", "</file>", "- "]
    pieces += ["<think>", "</think>", "Sure!", "File: ", "...", "# ", "---", "tea,3", "\ud800", "\0", "<answer>", ":"]
    chance = random.Random(7)
    for _ in range(2000):
        reply = "".join(chance.choices(pieces, k=chance.randrange(25)))
        for problem in read_reply(reply, chance.choice([None, "", CSV, GUIDE, FOLDER])).problems:
            assert 1 <= problem.span.line <= problem.span.end_line <= len(re.split("\r\n|\r|\n", reply))
            assert problem.message.isprintable()


def test_many_blocks():
    files = {f"{number}.txt": f"{number}\n" for number in range(5000)}
    assert document_of("".join(f"```{name}\n{text}```\n" for name, text in files.items())) == files
    assert len(read_reply("".join(f"```text\n{text}```\n" for text in files.values())).problems) == 100
