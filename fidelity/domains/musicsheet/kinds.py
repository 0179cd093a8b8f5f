"""The sorts of node in a score, whatever format it came in."""

from fidelity.tree import Kind

BOOK = Kind("book")
TUNE = Kind("tune", "essential", ordered=True)
VOICE = Kind("voice", "essential", ordered=True)
NOTE = Kind("note", record=True)

PITCH = Kind("pitch", "essential", runs=True)
DURATION = Kind("duration", "essential", runs=True)
KEY = Kind("key", "essential", family="sign")
METRE = Kind("metre", "essential", family="sign")
TRANSPOSITION = Kind("transposition", "essential", family="sign")
CLEF = Kind("clef", family="sign")
BAR_LINE = Kind("bar line")

ARTICULATION = Kind("articulation")
CHORD_SYMBOL = Kind("chord symbol")
DIRECTION = Kind("direction")
DYNAMIC = Kind("dynamic")
FINGERING = Kind("fingering")
GRACE = Kind("grace")
LYRIC = Kind("lyric")
SECTION = Kind("section")
SLUR = Kind("slur")
TEMPO = Kind("tempo")
TIE = Kind("tie")
WORDS = Kind("text")

FIELD = Kind("field")
CREDIT = Kind("credit", loose=True)
VERSE = Kind("verse")
PART_NAME = Kind("part name")
#: An element or an attribute that the model has no word for.
OTHER = Kind("other")
COMMENT = Kind("comment", "remark", loose=True)
#: A note's printed value, kept only where it belies the duration.
WRITTEN_AS = Kind("written as", optional=True)

DIRECTIVE = Kind("directive", "remark", loose=True)
ENGRAVING = Kind("engraving", "remark")
GRACE_LENGTH = Kind("grace length", "remark")
PLAYBACK = Kind("playback", "remark")
RESTATED = Kind("restated sign", "remark", family="sign")
SETTINGS = Kind("settings", "remark", ordered=True, loose=True)
STAFF = Kind("staff", "remark")
TUPLET = Kind("tuplet", "remark")
#: An upbeat or a silence in LilyPond, which other formats show by their bar lines.
TIMING = Kind("timing", "essential")
#: A repeat or a `\bar` in the voice where LilyPond has it. Other formats see the bar lines that it makes.
BAR_SIGN = Kind("bar sign")

#: Presentation that each format words in its own way, so that it is compared only within one.
PRESENTATION = frozenset({DIRECTIVE, ENGRAVING, GRACE_LENGTH, PLAYBACK, RESTATED, SETTINGS, STAFF, TUPLET})

#: A file's own records, kept beside what another library made of them.
TRANSCRIPT = Kind("transcript", optional=True, ordered=True)
#: One of those records, once it is known to differ in what that library did not read.
RECORD = Kind("record")
RECORDS = Kind("records", ordered=True)
