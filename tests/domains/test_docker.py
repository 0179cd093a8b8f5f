"""Dockerfiles. Expected values follow https://docs.docker.com/reference/dockerfile/."""

import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

SERVICE = (FIXTURES / "docker" / "service.dockerfile").read_text()


def stage(lines):
    return f"FROM debian:12\n{lines}\n"


def score(seed, candidate):
    return fidelity.score(seed, candidate, "docker")


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("RUN make all", "  run make all", "RUN MAKE all"),
        ("RUN make all", "RUN make \\  \n\n   all", "RUN make\\\nall"),
        ("RUN makeall", "RUN make\\\nall", "RUN make\\\n all"),
        ('RUN echo "a b"', 'RUN  echo "a \\\nb"', 'RUN echo "a \\\n b"'),
        ("RUN a && b", "RUN a&&b", "RUN a\nRUN b"),
        ("RUN a; b", "RUN a ; b ;", "RUN a && b"),
        ("RUN a >log", "RUN a > log", "RUN a >> log"),
        ("RUN echo 'a'>b c>d", "RUN echo 'a' > b c >d", "RUN echo 'a>'b c>d"),
        ("""RUN a "${b:-"c d"}" e""", """RUN a "${b:-"c d"}"  e""", """RUN a "${b:-"c  d"}" e"""),
        ("RUN a $'b\\' c'", "RUN a  $'b\\' c'", "RUN a $'b\\'  c'"),
        ("RUN a 2>log", "RUN a 2> log", "RUN a 2 >log"),
        ("RUN cat < <(a)", "RUN cat <  <(a)", "RUN cat <<(a)"),
        ('RUN x="$(a "b c" | d)"', 'RUN x="$( a  "b c"|d )"', 'RUN x="$(a "b  c" | d)"'),
        ("RUN a\\ \\ b", "RUN a\\ \\ b ", "RUN a\\  b"),
        ("RUN x=${y:-a b}", "RUN  x=${y:-a b}", "RUN x=${y:-a  b}"),
        ("RUN a $(b)#c", "RUN a $( b )#c", "RUN a $(b) #c"),
        ("RUN a \\\n# why\n && b", "RUN a && \\\n  # why\n b", "RUN a # why \\\n && b"),
        ('CMD ["a", "b c"]', 'CMD [ "a","b\\u0020c" ]', 'CMD ["a", "b", "c"]'),
        ('CMD ["a"]', 'CMD [\\\n"a"]', "CMD ['a']"),
        ("ENV a b", "ENV a=b", "ARG a=b"),
        ("ENV a b c=d", 'ENV a="b c=d"', "ENV a=b c=d"),
        ("ENV a b  c", "ENV a=b\\ \\ c", "ENV a b c"),
        ("ENV a=1 b=2", "ENV a=1\nENV b=2", "ENV a=1\nRUN x\nENV b=2"),
        ("ENV a=1 b=$a", 'ENV a=1 \\\n b="${a}"', "ENV a=1\nENV b=$a"),
        ("ENV a=1 b=${c:-$a}", 'ENV a=1 b="${c:-$a}"', "ENV a=1\nENV b=${c:-$a}"),
        ("ENV a=\\$b", "ENV a='$b'", 'ENV a="$b"'),
        ("ENV a=${b}c", 'ENV a="$b"c', "ENV a=$bc"),
        ("ARG a=", 'ARG a=""', "ARG a"),
        ("LABEL a=1 b=2", "LABEL b=2\nLABEL a=1", "LABEL a=2 b=1"),
        ("LABEL a=1 a=2", "LABEL a=1\nLABEL a=2", "LABEL a=2 a=1"),
        ("EXPOSE 80 53/udp", "EXPOSE 53/UDP\nEXPOSE 80/tcp", "EXPOSE 80 53"),
        ("EXPOSE 80 \\\n# DNS\n 53", "EXPOSE 80\n# DNS\nEXPOSE 53", "EXPOSE 53\n# DNS\nEXPOSE 80"),
        ("RUN --mount=from=a-b x", "RUN --mount=from=A-B x", "RUN --mount=from=a_b x"),
        ("COPY --from=a:v1 b c", "COPY --from='a:v1' b c", "COPY --from=a:V1 b c"),
        ("VOLUME /a /b", 'VOLUME ["/b", "/a"]', 'VOLUME ["/a /b"]'),
        ("COPY a b c/", 'COPY ["a", "b", "c/"]', "COPY b a c/"),
        ("COPY --link --chown=1 a b", "COPY --chown=1 --link=true a b", "COPY --chown=1 a b"),
        (
            "COPY --exclude=a --exclude=!b . .",
            "COPY --exclude='a' --exclude=!b . .",
            "COPY --exclude=!b --exclude=a . .",
        ),
        ("RUN --mount=src=a,dst=b x", "RUN --mount=target=b,source=a x", "RUN --mount=src=b,dst=a x"),
        ("RUN <<-END\n\ta\n\tEND", "RUN <<-END\na\nEND", "RUN <<-END\n a\nEND"),
        ("COPY <<END /a\n$b\nEND", "copy <<END  /a\n$b\nEND", "COPY <<'END' /a\n$b\nEND"),
        ("ONBUILD RUN a", "onbuild run a", "RUN a"),
        ("HEALTHCHECK NONE", "healthcheck none", "HEALTHCHECK CMD NONE"),
        ("USER a\nRUN b", "USER a\n\n\nRUN b", "RUN b\nUSER a"),
        ("FROM a AS Build", "FROM a as build", "FROM a AS built"),
    ],
)
def test_same_beside_its_counterexample(seed, same, other):
    assert_intact(stage(seed), stage(same), "docker")
    assert score(stage(seed), stage(other)).changes


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("8080 5353", "8081 5353", "stage runtime > EXPOSE > port 1"),
        ("12-slim", "11-slim", "stage runtime > image"),
        ("WORKDIR /src", "WORKDIR /source", "stage build > WORKDIR > path"),
        ("/srv/data/\nCOPY", "/srv/date/\nCOPY", "stage runtime > ADD stations.tar.gz > destination"),
        ("ADD --link", "COPY --link", "stage runtime > ADD stations.tar.gz"),
        ("70:70", "0:0", "stage runtime > COPY /out/tides > --chown"),
        ("fair winds", "foul winds", "stage runtime > ENV GREETING"),
        ("tzdata", "tzdate", "stage runtime > RUN set > apt-get install"),
        ("port = 8080", "port = 80", "stage runtime > COPY <<CONFIG > here-document > line 2"),
        ('["tides", "serve"]', "tides serve", "stage runtime > ENTRYPOINT > tides"),
        ("retries=3", "retries=9", "stage runtime > HEALTHCHECK > --retries"),
        ("dockerfile:1.7", "dockerfile:1.2", "syntax"),
    ],
)
def test_an_essential_edit_is_one_critical_change_at_its_line(old, new, path):
    change = only_change(SERVICE, edited(SERVICE, old, new), "docker")
    assert (change.path, change.kind, change.severity) == (path, "corrupted", "critical")
    assert change.seed.line == change.seed.end_line == line_of(SERVICE, old)


@pytest.mark.parametrize("joint", [" \\\n  && install ", " \\\n  "])
def test_one_word_of_a_long_run(joint):
    seed = stage("RUN install " + joint.join(f"part{number}" for number in range(60)))
    change = only_change(seed, edited(seed, "part41", "port41"), "docker")
    assert (change.seed.line, change.seed.end_line, change.severity) == (43, 43, "critical")


def test_a_lost_command_is_one_deletion():
    change = only_change(stage("RUN a 1 && b 2 && c 3"), stage("RUN a 1 && c 3"), "docker")
    assert change.kind == "deleted"
    assert "b 2" in change.before


def test_a_lost_from_moves_nothing():
    report = score(SERVICE, edited(SERVICE, "FROM debian:12-slim AS runtime\n", ""))
    assert summary(report) == [("stage runtime", "deleted", "critical")]


def test_a_comment_inside_a_continuation_is_a_remark():
    change = only_change(SERVICE, edited(SERVICE, "# The tables are in local time.\n", ""), "docker")
    assert (change.kind, change.severity) == ("deleted", "minor")


def test_a_directive_counts_only_at_the_top():
    body = "FROM a\nRUN b `\n  c\n"
    assert_intact("# escape=`\n" + body, "#ESCAPE = `\nFROM a\nRUN b c\n", "docker")
    assert codes(fidelity.parse("\n# escape=`\n" + body, "docker")) == ["syntax"]


def test_the_lines_of_here_documents_are_no_instructions():
    document = fidelity.parse(stage("RUN <<A cat && << 'B' cat\nFROM x\n# y\nA\nz \\\nB\nUSER u"), "docker")
    assert [node.meaning for node in nodes(document, "here-document")] == ["FROM x\n# y", "z \\"]
    assert not document.problems


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("COPY --from=build a b", []),
        ("COPY --from=BUILD a b", []),
        ("COPY --from=0 a b", []),
        ("COPY --from=nginx:1.27 a b", []),
        ("COPY --from=registry.example/tools a b", []),
        ("COPY --from=busybox a b", []),
        ("COPY --from=$ORIGIN a b", []),
        ("ONBUILD COPY --from=later a b", []),
        ("COPY --from=biuld a b", ["undefined-stage"]),
        ("COPY --from=1 a b", ["undefined-stage"]),
        ("RUN --mount=from=biuld,target=/a b", ["undefined-stage"]),
        ("RUN echo '<<END' $((1<<2))", []),
        ("COPY a", ["syntax"]),
        ("ENV a", ["syntax"]),
        ("ENV a=1 b", ["syntax"]),
        ("SHELL sh -c", ["syntax"]),
        ("ONBUILD ONBUILD RUN a", ["syntax"]),
        ("FROM a b", ["syntax"]),
        ("RUN a &&", ["syntax"]),
        ("RUN a \\", ["syntax"]),
    ],
)
def test_problems(line, expected):
    assert codes(fidelity.parse(f"FROM a AS build\nFROM b\n{line}\n", "docker")) == expected


def test_only_arg_may_come_before_from():
    assert codes(fidelity.parse("ARG a\nRUN b\nRUN c\n", "docker")) == ["missing-from"]


@pytest.mark.parametrize(
    ("old", "new"), [("\nCONFIG\n", "\n"), ('winds"', "winds"), ("-w'", "-w"), ("WORKDIR", "WORKDUR"), ("-y \\", "-y")]
)
def test_one_fault_costs_one_instruction(old, new):
    report = score(SERVICE, edited(SERVICE, old, new))
    assert set(codes(report)) == {"syntax"}
    assert report.retention > 0.8


def test_a_here_document_with_no_end_does_not_take_that_of_the_next():
    seed = stage("RUN <<END\na\nEND\nUSER b\nRUN <<END\nc\nEND")
    report = score(seed, seed.replace("a\nEND", "a"))
    assert (report.changes, codes(report)) == ((), ["syntax"])


@pytest.mark.parametrize("line", range(4))
def test_a_lost_continuation_is_a_problem_at_its_line(line):
    lines = ["RUN get \\", "    a \\", "    b \\", "&& put \\", "# Why.", "    c", "USER d"]
    seed = stage("\n".join(lines))
    lines[line] = lines[line].removesuffix("\\")
    report = score(seed, stage("\n".join(lines)))
    assert not report.intact
    assert (report.changes, [(each.code, each.span.line) for each in report.problems]) == ((), [("syntax", line + 2)])


def test_the_lines_of_a_here_document_outlive_their_opener():
    seed = stage("RUN <<EOT\n  set -e\n  get one two three\n\n  # Why.\n  put four five six\nEOT\nUSER a")
    report = score(seed, edited(seed, "RUN <<EOT\n", ""))
    assert (len(report.changes), codes(report)) == (1, ["syntax"])
    assert report.retention > 0.8


@pytest.mark.parametrize(("old", "new"), [("EXPOSE 2", "EXPOS 2"), ("# Three.\n", "")])
def test_one_edit_in_a_run_of_ports_is_one_change(old, new):
    seed = stage("EXPOSE 1\nEXPOSE 2\n# Three.\nEXPOSE 3\nEXPOSE 4")
    only_change(seed, edited(seed, old, new), "docker")


def test_a_comment_in_backticks_hides_no_command():
    seed = stage("RUN a ` # why` && rm b")
    assert only_change(seed, edited(seed, "rm b", "rm c"), "docker").severity == "critical"


def test_an_open_parenthesis_costs_one_command():
    seed = stage("RUN a=$(b c) && d 1 && e 2 && f 3")
    report = score(seed, seed.replace(")", ""))
    assert (summary(report), codes(report)) == ([("FROM debian:12 > RUN a > a", "corrupted", "critical")], ["syntax"])


@pytest.mark.parametrize("name", ["Dockerfile", "Containerfile", "Dockerfile.dev", "app.dockerfile", None])
def test_detection(name):
    assert fidelity.parse({name: "RUN a\n"} if name else SERVICE).domain == "docker"


def test_a_page_that_quotes_a_dockerfile_is_not_one():
    assert fidelity.parse(f"# Building\n\n```\n{SERVICE}```\n").domain == "markdown"
