"""LilyPond: https://lilypond.org/doc/v2.24/Documentation/notation/

`toplevel` and `parser` read the text to music expressions, `performer` plays those out on staves,
`bars` cuts the staves into the shared model, and `book` puts the file together. Scheme is never
run, and no include is opened.
"""
