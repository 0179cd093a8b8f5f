"""Zone files. Expected values are from RFC 1035, 2308, 3597 and 9460, BIND's manual, and dnspython."""

import dns.zone
import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.reading import read_candidate

HARBOUR = (FIXTURES / "dns/harbour.zone").read_text()
REVERSE = (FIXTURES / "dns/reverse.zone").read_text()
TOP = "$ORIGIN example.org.\n$TTL 3600\n"
SOA = "@ SOA ns1 admin 1 7200 900 1209600 300\n"


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("www A 192.0.2.1", "WWW.Example.ORG. 1h in a 192.0.2.1", "www.example.org A 192.0.2.1"),
        ("www 5400 IN A 192.0.2.1", "www IN 1H30M A 192.0.2.1", "www IN 1h30 A 192.0.2.1"),
        ("a A 192.0.2.1\nb A 192.0.2.2", "b A 192.0.2.2\na A 192.0.2.1", "a A 192.0.2.2\nb A 192.0.2.1"),
        ("a A 192.0.2.1\na TXT x", "a A 192.0.2.1\n  TXT x", " a A 192.0.2.1\n  TXT x"),
        ("www CNAME @", "www CNAME example.org.", "www CNAME example.org"),
        ("a.b A 192.0.2.1", "$ORIGIN b\na A 192.0.2.1", "a\\.b A 192.0.2.1"),
        ("a A 192.0.2.1", "\\065 A 192.0.2.1", "\\066 A 192.0.2.1"),
        ("a AAAA 2001:db8::1", "a AAAA 2001:0DB8:0:0:0:0:0:1", "a AAAA 2001:db8:1::"),
        ("a A 192.0.2.1", "a CLASS1 TYPE1 \\# 4 C0000201", "a CH A 192.0.2.1"),
        ('a TXT "x y"', "a TXT x\\032y", "a TXT x y"),
        ('a TXT "Ab" "c"', 'a TXT ( Ab\n "c" )', 'a TXT "ab" "c"'),
        ('a TXT "a;b"', "a TXT a\\;b", "a TXT a;b"),
        ('a TXT "é"', 'a TXT "\\195\\169"', 'a TXT "\\233"'),
        ("a DS 1 8 2 abcd01", "a DS 1 RSASHA256 2 ( AB\nCD0 1 )", "a DS 1 8 2 abcd10"),
        ("a DNSKEY 256 3 8 AwEAAb==", "a DNSKEY 256 3 8 Aw EAA b==", "a DNSKEY 256 3 8 AwEAAB=="),
        ("a NSEC b A MX", "a NSEC b TYPE15 a", "a NSEC b A"),
        ("a LOC 60 9 N 24 E 10", "a LOC 60 09 0.0 N 24 0 0 E 10.00m 1m 10000m 10m", "a LOC 60 9 S 24 E 10"),
        ("a HTTPS 1 . alpn=h2,h3 port=80", 'a HTTPS 1 . port="80" alpn="h2,h3"', "a HTTPS 1 . alpn=h3,h2 port=80"),
        (
            "a RRSIG A 8 3 60 20200101000000 20030101000000 7 @ QQ==",
            "a RRSIG A 8 3 60 1577836800 1041379200 7 @ QQ==",
            "a RRSIG A 8 3 60 1577836801 1041379200 7 @ QQ==",
        ),
        (
            "$GENERATE 9-10 h${1,3,x} A 192.0.2.$",
            "h00a A 192.0.2.9\nh00b A 192.0.2.10",
            "h00a A 192.0.2.9\nh00b A 192.0.2.11",
        ),
        ('$GENERATE 1-3/2 $ MX "5 m$"', "1 MX 5 m1\n3 MX 5 m3", "1 MX 5 m1\n2 MX 5 m2\n3 MX 5 m3"),
        ("$GENERATE 26-26 ${0,3,n} PTR h.", "a.1 PTR h.", "1.a PTR h."),
        ("$GENERATE 1-1 h\\$$ TXT $", "h$1 TXT 1", "$GENERATE 1-1 h$$ TXT $"),
        ("$GENERATE 1-2 h TXT x\\$", "$GENERATE 1-2 h TXT x$$", "$GENERATE 1-2 h TXT x$"),
        ('a TXT "1"', 'a TXT "\\049"', 'a TXT "\\1"'),
        ("a DNSKEY 256 3 7 QQ==", "a DNSKEY 256 3 RSASHA1-NSEC3-SHA1 QQ==", "a DNSKEY 256 3 RSASHA1 QQ=="),
        ("$INCLUDE a.inc", '$INCLUDE "a.inc" example.org.', "$ORIGIN sub\n$INCLUDE a.inc"),
    ],
)
def test_a_rewrite_is_the_same_and_its_near_miss_is_not(seed, same, other):
    assert_intact(TOP + seed, TOP + same, "dns")
    assert not fidelity.score(TOP + seed, TOP + other, "dns").intact


@pytest.mark.parametrize(
    ("zone", "ttl"),
    [
        ("$TTL 60\na 70 A 192.0.2.1\n", 60),
        ("a 70 A 192.0.2.1\n", 70),
        (SOA + "a 70 A 192.0.2.1\n", 300),
    ],
)
def test_a_missing_ttl_is_the_default_or_else_the_last_stated(zone, ttl):
    assert_intact(f"{zone}b A 192.0.2.2", f"{zone}b {ttl} A 192.0.2.2", "dns")


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("192.0.2.80", "192.0.2.81", "*.berth A > address"),
        ("10 mail", "10 post", "@ MX 10 > exchange"),
        ("10 mail", "15 mail", "@ MX 10 > preference"),
        ("relay.backup.example.", "relay.backup.example", "@ MX 20 > exchange"),
        ("60 5060", "60 5061", "_sip._tcp SRV > port"),
        (" 30m ", " 20m ", "@ SOA > retry"),
        ("300 A", "30 A", "mail A > TTL"),
        ("www         CNAME", "www         DNAME", "www CNAME > type"),
        ("CAA  0", "CQA  0", "@ CAA issue > type"),
        ("p=reject", "p=Reject", "_dmarc TXT > text"),
        ("$TTL 1h", "$TTL 2h", "@ SOA > TTL"),
        ("$ORIGIN harbour.example.", "$ORIGIN haven.example.", "@ SOA > name"),
        ("$ORIGIN harbour.example.", "$ORIGIN harbour.example", "@ SOA > name"),
        ("$ORIGIN pier.harbour.example.", "$ORIGIN pier.harbour.example", "crane.pier A > name"),
        ("ns1         A", "ns3         A", "ns1 A > name"),
    ],
)
def test_one_edit_is_one_critical_change_where_it_is_written(old, new, path):
    change = only_change(HARBOUR, edited(HARBOUR, old, new), "dns")
    assert (change.path, change.kind, change.severity) == (path, "corrupted", "critical")
    assert change.seed.line == change.candidate.line == HARBOUR[: HARBOUR.index(old)].count("\n") + 1


def test_a_lost_dot_shows_what_the_name_became():
    change = only_change(TOP + "@ MX 1 mx.example.net.", TOP + "@ MX 1 mx.example.net", "dns")
    assert change.after == "mx.example.net.example.org."


def test_a_record_moved_under_another_owner_or_ttl_has_changed():
    seed = TOP + "a A 192.0.2.1\n  TXT x\nb A 192.0.2.2\n$TTL 60\nc A 192.0.2.3\nd A 192.0.2.4\n"
    moved = TOP + "a A 192.0.2.1\nb A 192.0.2.2\n  TXT x\nd A 192.0.2.4\n$TTL 60\nc A 192.0.2.3\n"
    assert [change.path for change in fidelity.score(seed, moved, "dns").changes] == ["a TXT > name", "d A > TTL"]


def test_an_soa_owner_that_serves_as_the_origin_is_one_change():
    zone = "example.org. 60 SOA ns1 admin 1 2 3 4 5\nwww A 192.0.2.1\n  TXT x\n"
    assert_intact(zone, "$ORIGIN example.org.\n" + zone, "dns")
    assert only_change(zone, edited(zone, ".org", ".net"), "dns").seed.line == 1


def test_a_zone_with_no_origin_is_read_under_the_name_of_the_other():
    nameless = "$TTL 3600\n" + SOA + "www CNAME web\n"
    absolute = "$TTL 1h\nx.org. SOA ns1.x.org. admin.x.org. 1 2h 15m 2w 5m\nwww.x.org. CNAME web.x.org.\n"
    report = fidelity.score(nameless, absolute, "dns")
    assert report.intact
    assert report.not_compared == ("origin",)
    assert only_change(nameless, edited(absolute, "web.x.org.", "web."), "dns").path == "www CNAME > target"
    assert summary(fidelity.score(absolute, nameless, "dns")) == [("$ORIGIN", "deleted", "major")]
    outside = "a.y.org. A 192.0.2.1\n"
    assert not fidelity.score(nameless + outside, absolute + outside, "dns").intact


@pytest.mark.parametrize(("zone", "origin"), [(HARBOUR, "harbour.example."), (REVERSE, "2.0.192.in-addr.arpa.")])
def test_what_dnspython_writes_back_lacks_only_the_comments(zone, origin):
    zone = zone.partition("$INCLUDE")[0].replace("${0,3,d}", "$")
    written = dns.zone.from_text(zone, origin, relativize=False).to_text(relativize=False)
    report = fidelity.score(zone, written, "dns")
    assert {(change.kind, change.severity) for change in report.changes} == {("deleted", "minor")}
    assert not report.problems


def test_a_zone_may_be_split_over_files():
    parts = {"top.zone": TOP + SOA + "a A 192.0.2.1\n", "more.zone": "$TTL 1h\nb A 192.0.2.2\nc CNAME b\n"}
    assert_intact({"all.zone": TOP + SOA + "a A 192.0.2.1\nb A 192.0.2.2\nc CNAME b\n"}, parts, "dns")


@pytest.mark.parametrize(
    ("added", "found"),
    [
        ("WWW.example.org. TXT x", ["cname-conflict"]),
        ("www CNAME b", ["cname-conflict"]),
        ("www NSEC b CNAME", []),
        ("b A 192.0.2.256", ["bad-data"]),
        ("b MX 10", ["bad-data"]),
        ("b A 192.0.2.1 extra", ["bad-data"]),
        ("b IN CNAM www", ["bad-type"]),
        ("The rest is unchanged.", ["syntax"]),
    ],
)
def test_problems(added, found):
    seed = TOP + "www CNAME a\n"
    assert codes(fidelity.score(seed, seed + added, "dns")) == found


@pytest.mark.parametrize(
    ("old", "new"),
    [("1h30m )", "1h30m  "), ("hostmaster (", "hostmaster"), ('-all"', "-all"), ("www         C", "www       ( C")],
)
def test_a_lost_bracket_or_quote_costs_no_other_record(old, new):
    report = fidelity.score(HARBOUR, edited(HARBOUR, old, new), "dns")
    assert (summary(report), codes(report)) == ([], ["syntax"])


def test_comments_are_minor_and_keep_their_record():
    assert only_change(HARBOUR, edited(HARBOUR, "in May", "in June"), "dns").severity == "minor"
    moved = edited(edited(HARBOUR, "; moves in May", ""), "192.0.2.80", "192.0.2.80 ; moves in May")
    assert only_change(HARBOUR, moved, "dns").severity == "minor"


def test_a_directive_that_nothing_uses_counts_only_against_another():
    record = "a.example. 60 A 192.0.2.1\n"
    assert_intact("$TTL 300\n" + record, record, "dns")
    assert only_change("$TTL 300\n" + record, "$TTL 400\n" + record, "dns").severity == "minor"


def test_a_generated_range_is_one_value():
    change = only_change(REVERSE, edited(REVERSE, "100-140", "100-4000000000"), "dns")
    assert change.path == "$GENERATE $ PTR > range"


@pytest.mark.parametrize("name", ["db.harbour", "harbour.zone", "export.txt"])
def test_detection(name):
    assert fidelity.parse({name: HARBOUR}).domain == "dns"


def test_prose_is_not_claimed():
    assert fidelity.parse({"note.txt": "ONCE IN A 100 YEARS we meet.\n"}).domain == "text"


OWNERS = TOP + "a A 192.0.2.1\nb A 192.0.2.2\n  TXT x\n  MX 1 m\n"


@pytest.mark.parametrize("padding", ["", "\n" * 7])
def test_the_lines_below_a_lost_owner_pass_to_another(padding):
    report = fidelity.score(OWNERS, padding + edited(OWNERS, "b A 192.0.2.2\n", ""), "dns")
    assert summary(report) == [("b A", "deleted", "critical"), ("b TXT > name", "corrupted", "critical")]
    passed = report.changes[1]
    assert (passed.after, passed.candidate.line) == ("a.example.org.", len(padding) + 3)
    assert passed.note == "follows from 'b', now 'a'; 1 more like it"


def test_a_new_owner_takes_the_lines_below_it():
    report = fidelity.score(edited(OWNERS, "b A 192.0.2.2\n", ""), OWNERS, "dns")
    assert {change.path for change in report.changes} == {"b A", "a TXT > name"}


def test_a_record_is_reused_at_another_offset_and_points_to_its_own_defaults():
    seed = fidelity.parse(OWNERS, "dns")
    candidate = read_candidate(edited(OWNERS, "$TTL", "\n\n$TTL"), seed)
    old, new = (nodes(document, "data") for document in (seed, candidate))
    assert all(first is second for first, second in zip(old, new, strict=True))
    assert {ttl.origin for ttl in nodes(candidate, "TTL")} == {(23, 32)}


def test_a_reused_record_passes_on_its_ttl_from_where_it_now_stands():
    seed = "a. 60 A 192.0.2.1\nb. A 192.0.2.2\nc. 70 A 192.0.2.3\n"
    change = only_change(seed, "\n\nc. 70 A 192.0.2.3\nb. A 192.0.2.2\na. 60 A 192.0.2.1\n", "dns")
    assert change.note == "follows from '60', now '70'"


@pytest.mark.parametrize("directive", ["$TTL 60", "$ORIGIN b", "$INCLUDE c"])
def test_an_indented_directive_does_not_load(directive):
    seed = f"{TOP}{directive}\na A 192.0.2.1\n"
    assert codes(fidelity.score(seed, edited(seed, directive, f" {directive}"), "dns")) == ["syntax"]


def test_the_root_is_no_name_for_a_nameless_zone():
    assert not fidelity.score(SOA, "$ORIGIN .\n" + SOA, "dns").intact


def test_a_misspelt_type_keeps_the_fields_of_the_type_of_its_length():
    seed = TOP + "a NSEC3 1 0 2 1234 b8hv A RRSIG\n"
    assert only_change(seed, edited(seed, "NSEC3", "NSEC4"), "dns").path == "a NSEC3 > type"


def test_a_comment_may_head_several_records():
    web, mail = ["www A 192.0.2.1\n", "shop A 192.0.2.2\n"], ["mx1 A 192.0.2.3\n", "mx2 A 192.0.2.4\n"]
    seed = "".join([TOP, "; web\n", *web, "; mail\n", *mail])
    assert_intact(seed, "".join([TOP, "; mail\n", *mail[::-1], "; web\n", *web[::-1]]), "dns")
    report = fidelity.score(seed, "".join([TOP, "; web\n", *mail, "; mail\n", *web]), "dns")
    assert [change.path for change in report.changes] == ['comment "web" > place', 'comment "mail" > place']
