"""Mail. What is expected comes from RFCs 5322, 2045 to 2047, 2231 and 3676, and from `email` and `mailbox`."""

import base64
import email
import email.policy
import mailbox
import quopri
import textwrap
from email.message import EmailMessage

import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity

INVOICE, THREAD, MBOX = (
    (FIXTURES / "emails" / name).read_text(encoding="utf-8") for name in ("invoice.eml", "thread.eml", "thread.mbox")
)
IN_INVOICE = "2031-03-09 Invoice for March > "
RULE = "\n" + "-" * 60 + "\n\n"
PROSE = "We meet at 12 at the usual place, and walk over to the office, where the plans for the 3 new rooms lie."
HEAD = "From: ada@example.org\nDate: 9 Mar 2031 09:15 +0100\n"
ENVELOPE = "From ada@example.org Sun Mar  9 09:15:00 2031\n"
DATA = bytes(range(256)) * 3


def score(seed, candidate):
    return fidelity.score(seed, candidate, "emails")


def composed(*attachments, text="See the file.\n", cte=None, charset="utf-8"):
    message = EmailMessage()
    message["From"], message["Subject"] = "ada@example.org", "Files"
    message.set_content(text, cte=cte, charset=charset)
    for name, media_type, data in attachments:
        message.add_attachment(data, *media_type.split("/"), filename=name)
    return message.as_bytes()


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("<ines@example.net>", "<inez@example.net>", "From > ines@example.net", "critical"),
        ("accounts@", "account@", "To > accounts@example.org", "critical"),
        ("vik@", "vic@", "Cc > Auditors > vik@example.com", "critical"),
        ("09:15:00 +0100", "09:15:00 -0100", "Date", "critical"),
        ("for March", "for May", "Subject", "critical"),
        ("Cc: Auditors", "Bcc: Auditors", "Cc", "critical"),
        ("B%C3%BCro", "Buro", "Büro.png > filename", "critical"),
        ("shelves,380", "shelfs,380", "figures.csv > line 2", "critical"),
        ("Kind regards", "Best regards", "alternative > body > line 5", "major"),
        ("twelve", "eleven", "enclosed > 2031-03-03 Shelves > body", "major"),
        ("(CET)", "(MEZ)", "Date comment", "minor"),
    ],
)
def test_one_change(old, new, path, severity):
    report = score(INVOICE, edited(INVOICE, old, new))
    assert summary(report) == [(IN_INVOICE + path, "corrupted", severity)]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("Subject: a b\nTo: x@example.org", "TO:x@example.org\nsubject: a\n\tb", True),
        ("Subject: a b", "Subject: A b", False),
        ("Subject: one\nSubject: two", "Subject: two\nSubject: one", False),
        ("Subject: Grüße aus Köln", "Subject: =?iso-8859-1?Q?Gr=FC=DFe_aus?= =?utf-8?B?IEvDtmxu?=", True),
        ("Subject: é", "Subject: =?utf-8?q?=C3?=\n =?utf-8?q?=A9?=", True),
        ("Subject: a b", "Subject: =?utf-8?q?a?= =?utf-8?q?b?=", False),
        ("Subject: a", "Subject: =?no-such?q?a?=", False),
        ("To: Bo Sample <bo@example.org>", 'To: "Bo Sample" <bo@EXAMPLE.org>', True),
        ("To: Bo Sample <bo@example.org>", "To: bo@example.org (Bo Sample)", True),
        ("To: bo@example.org", "To: <bo@example.org>", True),
        ("To: bo@example.org", "To: Bo@example.org", False),
        ("To: Bo <bo@example.org>", "To: bo@example.org", False),
        ('To: "Sample, Bo" <bo@example.org>', "To: =?utf-8?q?Sample=2C_Bo?= <bo@example.org>", True),
        ('To: "Sample, Bo" <bo@example.org>', "To: Sample, Bo <bo@example.org>", False),
        ("To: a@example.org, b@example.org", "To: b@example.org,\n a@example.org", True),
        ("To: a@example.org, b@example.org", "To: a@example.org b@example.org", False),
        ("To: a@example.org, b@example.org", "To: a@example.org; b@example.org", False),
        ("Content-Type: text/plain; charset=utf-8", "Content-Type: text/plain; charset=utf-", False),
        ("To: a@example.org\nCc: b@example.org", "To: b@example.org\nCc: a@example.org", False),
        ("Date: Sun, 09 Mar 2031 09:15:00 -0500", "Date: 9 Mar 31 9:15 EST", True),
        ("Date: Sun, 09 Mar 2031 09:15:00 -0500", "Date: Mon, 09 Mar 2031 09:15:00 -0500", False),
        ("Date: 9 Mar 2031 09:15 +0000", "Date: 9 Mar 2031 09:15", False),
        ("References: <a@x> <b@x>", "References: <a@x><b@x>", True),
        ("References: <a@x> <b@x>", "References: <b@x> <a@x>", False),
        ("MIME-Version: 1.0\nSubject: a", "Subject: a", True),
        ("X-Priority: 1\nSubject: a", "Subject: a", False),
        ('Content-Type: text/x-c; name="ü b"', "Content-Type: Text/X-C; NAME*0*=latin1'de'%FC; name*1=\" b\"", True),
        ("Content-Type: text/x-c; name=ab", "Content-Type: text/x-c; name*0=a; name*2=b", False),
        ("Content-Type: text/x-c; name=ab", 'Content-Type: text/x-c; name*0="=?utf-8?q?a"; name*1="b?="', True),
        ("To: bo@example.org (Bo", "To: bo@example.org (Be", False),
        ("Content-Type: text/plain; charset=us-ascii", 'Content-Type: text/plain; charset="UTF-8"', True),
        ("Content-Type: text/plain; charset=utf-8", "Content-Type: text/plain; charset=utf-9", False),
        ("Content-Type: text/plain", "Content-Type: text/html", False),
    ],
)
def test_headers(first, second, is_same):
    assert_same_or_changed(f"{first}\n\nHello\n", f"{second}\n\nHello\n", is_same, "emails")


def test_received_headers_in_another_order_are_a_change():
    last, first, rest = INVOICE.split("\n")[:2], INVOICE.split("\n")[2:4], INVOICE.split("\n")[4:]
    assert only_change(INVOICE, "\n".join(first + last + rest)).kind == "moved"
    assert_intact(INVOICE, "\n".join(last + rest[:1] + first + rest[1:]))


@pytest.mark.parametrize("cte", ["8bit", "quoted-printable", "base64"])
@pytest.mark.parametrize("charset", ["utf-8", "koi8-r", "shift_jis", "iso-2022-jp"])
def test_another_transfer_encoding_or_charset_is_no_change(cte, charset):
    text = "Привет, мир = 1\n"
    other = composed(text=text, cte=cte, charset=charset)
    assert_intact(composed(text=text, cte="base64"), other, "emails")
    assert only_change(composed(text=text.replace("мир", "мор")), other, "emails").after == text.strip()


def test_an_encoding_or_a_charset_that_is_only_relabelled_is_a_change():
    seed = composed(text="Привет\n", cte="8bit", charset="koi8-r")
    assert score(seed, edited(seed, b"koi8-r", b"cp1251")).changes
    seed = composed(text="Привет\n", cte="8bit")
    assert score(seed, edited(seed, b"utf-8", b"cp1251")).changes
    seed = composed(text="Привет\n", cte="base64")
    assert score(seed, edited(seed, b"base64", b"7bit")).changes


def test_each_message_of_an_mbox_has_its_own_charset():
    texts = {"koi8-r": "Привет\n", "utf-8": "Grüße\n", "iso-8859-7": "Γεια\n"}
    box = b"\n".join(ENVELOPE.encode() + composed(text=text, cte="8bit", charset=each) for each, text in texts.items())
    assert [node.shown + "\n" for node in nodes(fidelity.parse(box, "emails"), "body")] == list(texts.values())


def test_another_boundary_is_no_change():
    assert_intact(INVOICE, INVOICE.replace("outer-fence", "=_0815").replace("inner", "b2"))


@pytest.mark.parametrize(
    ("media_type", "data", "other"),
    [
        ("application/pdf", DATA, DATA[:300] + b"!" + DATA[301:]),
        ("application/pdf", DATA, DATA[:300] + b"!" + DATA[300:]),
        ("application/pdf", DATA, DATA[:-1]),
        ("application/json", b'{"a": "b"}', b'{"a":\t"b"}'),
        ("text/csv", b"a,b\nc,d\n", b"a,b\nc,e\n"),
        ("text/csv", b"a,b \nc,d\n", b"a,b\nc,d\n"),
        ("text/csv", b"a,b\nc,d\n", b"a,b\nc,d"),
        ("text/csv", b"a,b\r\nc,d\r\n", b"a,b\nc,d\n"),
        ("text/plain", "é".encode(), "e\u0301".encode()),
        ("text/plain", "é".encode(), b"\xe9"),
    ],
    ids=lambda each: repr(each)[:20],
)
def test_a_changed_byte_in_an_attachment_is_critical(media_type, data, other):
    change = only_change(composed(("file", media_type, data)), composed(("file", media_type, other)), "emails")
    assert change.severity == "critical"
    assert change.path.startswith("Files > file")


def test_a_changed_byte_is_located():
    report = score(*(composed(("a.pdf", "application/pdf", data)) for data in (DATA, DATA[:60] + b"!" + DATA[61:])))
    assert summary(report) == [("Files > a.pdf > bytes 58-114", "corrupted", "critical")]


@pytest.mark.parametrize("data", [DATA, b"words\n", b""], ids=["binary", "text", "empty"])
def test_a_dropped_attachment_is_critical(data):
    kept, lost = ("a.bin", "application/zip", DATA[::-1]), ("b.bin", "application/octet-stream", data)
    assert summary(score(composed(kept, lost), composed(kept))) == [("Files > b.bin", "deleted", "critical")]
    # Without its only attachment, a message is no multipart any more.
    changes = summary(score(composed(lost), composed()))
    assert sorted(changes) == [("Files > b.bin", "deleted", "critical"), ("Files > type", "deleted", "minor")]


def test_an_attachment_in_another_transfer_encoding():
    head = f"{HEAD}Content-Type: application/zip\nContent-Transfer-Encoding: "
    data = DATA.replace(b"\r", b"").replace(b"\n", b"")
    quoted = f"{head}quoted-printable\n\n{quopri.encodestring(data).decode()}=\n"
    assert_intact(f"{head}base64\n\n{base64.b64encode(data).decode()}\n", quoted)


@pytest.mark.parametrize(
    ("parameters", "first", "second", "is_same"),
    [
        ("; format=flowed", "one two \nthree", "one \ntwo three", True),
        ("; format=flowed", "one two \nthree", "one two\nthree", False),
        ("; format=flowed", "> one \n> two\n From here", ">one two\nFrom here", True),
        ("; format=flowed", "> one \ntwo", "> one two", False),
        ("; format=flowed", "-- \nAda", "-- Ada", False),
        ("; format=flowed; delsp=yes", "al \nmost", "almost", True),
        ("; format=flowed", "al \nmost", "almost", False),
        ("", "one two \nthree", "one \ntwo three", False),
        ("", "\none  \ntwo\n\n", "one\ntwo", True),
        ("", "if a:\n    b", "if a:\nb", False),
        ("", "@@ -1 +1 @@\n-a \n+a", "@@ -1 +1 @@\n-a\n+a", False),
    ],
)
def test_lines_of_a_body(parameters, first, second, is_same):
    head = f"{HEAD}Content-Type: text/plain{parameters}\n\n"
    assert_same_or_changed(head + first, head + second, is_same)


def test_an_mbox_against_its_messages_as_files_is_intact():
    files = {f"{9 - index}.eml": message for index, message in enumerate(THREAD.split(RULE))}
    assert_intact({"list.mbox": MBOX}, files)
    assert_intact({"thread.txt": THREAD}, files)
    del files["8.eml"]
    assert summary(score(MBOX, files)) == [("2031-03-11 Re: Cache size", "deleted", "critical")]


def test_mailbox_writes_and_reads_the_same(tmp_path):
    quoting = f"{HEAD}\nFrom here\n>From there\n"
    files = {f"{index}.eml": text for index, text in enumerate([*THREAD.split(RULE), INVOICE, quoting])}
    box = mailbox.mbox(tmp_path / "all.mbox")
    keys = [box.add(text.encode()) for text in files.values()]
    read_back = {f"{key}.eml": box.get_bytes(key) for key in keys}
    box.close()
    assert_intact(tmp_path / "all.mbox", files)
    assert_intact(tmp_path / "all.mbox", read_back)


def test_from_escapes():
    assert_intact(f"{ENVELOPE}{HEAD}\n>From a\n>>From b\n", f"{HEAD}\nFrom a\n>From b\n")
    assert score(f"{HEAD}\nFrom a\n", f"{HEAD}\n>From a\n").changes
    assert score(f"{ENVELOPE}{HEAD}\n>From a\n", f"{ENVELOPE}{HEAD}\n>>From a\n").changes


def test_a_rule_in_a_body_divides_nothing():
    message = f"{HEAD}\nAbove{RULE}Note: below\n"
    assert len(list(nodes(fidelity.parse(message), "message"))) == 1
    for rule in ("-" * 30, "-" * 70):
        assert len(list(nodes(fidelity.parse(f"{HEAD}\n{rule}\n\nMessage-ID: <a@x>\n\nHello\n"), "message"))) == 1
    digest = edited(INVOICE, "Kind regards", f"Kind regards{RULE}{HEAD}")
    (root,) = fidelity.parse(digest + RULE + message).roots.values()
    assert len(root.children) == 2


@pytest.mark.parametrize(
    ("seed", "old", "new", "code"),
    [
        (INVOICE, "--outer-fence--\n", "", "missing-boundary"),
        (INVOICE, 'boundary="outer-fence"', 'boundary="outer-fense"', "missing-boundary"),
        (INVOICE, "--outer-fence\nContent-Type: image", "--outer-fense\nContent-Type: image", "syntax"),
        (INVOICE, "\n\n--outer-fence\nContent-Type: text", "\nAA\n--outer-fence\nContent-Type: text", "base64"),
        (INVOICE, "iVBORw0K", "[as before]\niVBORw0K", "syntax"),
        (INVOICE, "+0000\n\nPlease", "+0000\nPlease", "missing-blank-line"),
        (INVOICE, "Subject: Shelves\n", "Subject: Shelves\nand more\n", "syntax"),
        (MBOX, ">From the", "From the", "unescaped-from"),
        (THREAD, f"do?\n{RULE}", f"do?\n\n{'-' * 58}\n", "bad-separator"),
        (THREAD, f"do?\n{RULE}", "do?\n\n---\n", "bad-separator"),
        (THREAD, f"do?\n{RULE}", f"do?\n\n{'=' * 60}\n", "bad-separator"),
        (THREAD, THREAD, f"Here is the thread:\n\n{THREAD}", "syntax"),
    ],
    ids=range(12),
)
def test_a_problem_costs_little(seed, old, new, code):
    report = score(seed, edited(seed, old, new))
    assert codes(report) == [code]
    assert 0.9 < report.score < 1


def test_email_reads_the_same_and_writes_it_back():
    message = email.message_from_bytes(INVOICE.encode(), policy=email.policy.default)
    document = fidelity.parse(INVOICE)
    addresses = [each for name in ("From", "To", "Cc") for each in message[name].addresses]
    expected = [
        f"{each.display_name} <{each.addr_spec}>" if each.display_name else each.addr_spec for each in addresses
    ]
    assert [node.meaning for node in nodes(document, "address")][: len(expected)] == expected
    assert next(nodes(document, "body")).shown == message.get_body(("plain",)).get_content()
    picture, figures, _ = message.iter_attachments()
    assert [node.shown for node in nodes(document, "file name")] == [picture.get_filename(), figures.get_filename()]
    assert "".join(node.meaning for node in nodes(document, "bytes")) == picture.get_content().hex()
    assert next(nodes(document, "attached text")).shown == figures.get_content()
    assert_intact(INVOICE, message.as_bytes(policy=email.policy.SMTP))
    refolded = message.as_bytes(policy=email.policy.SMTP.clone(refold_source="all", max_line_length=50))
    assert_intact(edited(INVOICE, " (CET)", ""), refolded)


def test_detection():
    for text in (INVOICE, THREAD, MBOX):
        assert fidelity.parse(text).domain == fidelity.parse({"a.txt": text}).domain == "emails"
    assert fidelity.parse("From: ada@example.org\nSubject: Lunch\n\nAt noon?\n").domain == "emails"
    assert fidelity.parse({"memo.txt": "From: the board\nTo: all staff\nDate: Monday\n\nHello.\n"}).domain == "text"


def mixed(*parts):
    body = "".join(f"--b\n{part}\n" for part in parts)
    return f"{HEAD}Content-Type: multipart/mixed; boundary=b\n\n{body}--b--\n"


@pytest.mark.parametrize("media_type", ["text/calendar", "text/x-diff", "message/rfc822"])
def test_a_dropped_attachment_with_no_name_is_critical(media_type):
    change = only_change(mixed("\nHello", f"Content-Type: {media_type}\n\nNote: words"), mixed("\nHello"), "emails")
    assert (change.kind, change.severity) == ("deleted", "critical")


def test_blanks_count_in_a_body_that_is_not_prose():
    seed = f"{HEAD}Content-Type: text/calendar\n\nSUMMARY:no \n table\n"
    assert score(seed, edited(seed, "no \n", "no\n")).changes


def test_an_attached_text_in_another_charset_is_another_file():
    head = f"{HEAD}Content-Transfer-Encoding: base64\nContent-Type: text/csv; name=a.csv; charset="
    files = (f"{head}{each}\n\n{base64.b64encode('é'.encode(each)).decode()}\n" for each in ("latin-1", "utf-16"))
    assert only_change(*files, "emails").severity == "critical"


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("Content-Type: multipart/mixed", "Contnt-Type: multipart/mixed", "misspelt content-type"),
        ("multipart/mixed", "multypart/mixed", "misspelt multipart/mixed"),
        ('boundary="', 'boundry="', "misspelt boundary"),
        ("base64", "base-64", "Büro.png > misspelt base64"),
        ("Disposition: attachment; ", "Dispositon: attachment; ", "figures.csv > misspelt content-disposition"),
    ],
)
def test_a_slip_in_a_mime_word_is_one_critical_change(old, new, path):
    assert summary(score(INVOICE, edited(INVOICE, old, new))) == [(IN_INVOICE + path, "added", "critical")]


def test_boundaries_that_are_all_misspelt_are_still_compared():
    seed = edited(INVOICE, '"outer-fence"', '"outer-fence-"')
    assert score(seed, edited(seed, "--outer-fence--", "--outer-fence_--")).changes


@pytest.mark.parametrize("margin", ["", "> ", "  "])
def test_rewrapping_is_one_minor_change(margin):
    def wrapped(width):
        paragraph = textwrap.indent(textwrap.fill(PROSE, width), margin)
        return f"{HEAD}Subject: Plans\n\n{paragraph}\n\n{paragraph.upper()}\n\nAda\n"

    report = score(wrapped(60), wrapped(30))
    assert summary(report) == [("2031-03-09 Plans > body > wrapping", "added", "minor")]
    assert report.retention == 1
    changes = score(wrapped(60), edited(wrapped(30), "Ada\n", "Eve\n")).changes
    assert [(each.before, each.after) for each in changes if each.severity != "minor"] == [("Ada", "Eve")]
    assert "critical" in {each.severity for each in score(wrapped(60), edited(wrapped(30), "at 12", "at 11")).changes}


@pytest.mark.parametrize("margin", ["", "> "])
@pytest.mark.parametrize("width", [25, 60, 200])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("office", "shop", ("corrupted", "major")),
        ("3 new", "4 new", ("corrupted", "critical")),
        ("usual ", "", ("deleted", "major")),
        ("and walk", "and then walk", ("added", "major")),
    ],
)
def test_an_edit_in_a_rewrapped_paragraph_is_one_more_change(margin, width, old, new, expected):
    seed, candidate = (
        f"{HEAD}\n{textwrap.indent(textwrap.fill(text, columns), margin)}\n"
        for text, columns in ((PROSE, 40), (edited(PROSE, old, new), width))
    )
    assert sorted(each[1:] for each in summary(score(seed, candidate))) == sorted([expected, ("added", "minor")])


def test_a_lost_or_edited_line_is_no_rewrapping():
    seed = f"{HEAD}\n{textwrap.fill(PROSE, 25)}\n"
    assert only_change(seed, edited(seed, "usual place, and walk\n", "")).kind == "deleted"
    assert only_change(seed, edited(seed, "place, and", "spot, and")).after == "spot,"


@pytest.mark.parametrize(
    ("first", "second"), [("> yes\nno", "> yes no"), ("@@ -1 +1 @@\n-a\n+b", "@@ -1 +1 @@\n-a +b")]
)
def test_lines_joined_in_a_patch_or_across_a_quotation_are_no_rewrapping(first, second):
    assert "major" in {each.severity for each in score(f"{HEAD}\n{first}\n", f"{HEAD}\n{second}\n").changes}
