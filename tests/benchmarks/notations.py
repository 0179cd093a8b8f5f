"""One typical record of each scientific and creative domain, laid out as in `programs.py`."""

NOTATIONS = {
    "audiosyn": (
        "piece.csd",
        "<CsoundSynthesizer>\n<CsInstruments>\ninstr 1\nout oscil(p4, p5)\nendin\n</CsInstruments>\n<CsScore>\n"
        "i1 0 1 0.5 440\n",
        "i1 {number} 0.25 . {amount}\n",
        "</CsScore>\n</CsoundSynthesizer>\n",
    ),
    "aviation": (
        "notams.txt",
        "",
        "A{number:04}/31 NOTAMN\nQ) EZZZ/QOBCE/IV/M/AE/000/999/5012N00134E005\n"
        "A) EZAA B) 3103090600 C) 3103111800\nE) CRANE {number} ERECTED AT {word} {other}.\n"
        "F) SFC G) {amount}FT AGL\n\n",
        "",
    ),
    "circuit": (
        "ladder.cir",
        "Ladder\n",
        "R{word}{number} {other}{number} {word}{number} {amount} tc1=2m\n",
        ".end\n",
    ),
    "fiction": (
        "story.txt",
        "",
        "Chapter {number}\n\nThe {word} had waited {amount} days beside the {other},\n"
        "and three more would do no harm.\n\n",
        "",
    ),
    "fonteng": (
        "kern.fea",
        "languagesystem DFLT dflt;\nfeature kern {\n",
        "    pos {word}{number} [{other} {other}.alt] -{amount};\n",
        "} kern;\n",
    ),
    "latex": (
        "paper.tex",
        "\\documentclass{article}\n\\begin{document}\n",
        "\\section{{The {word} {number}}}\n"
        "The {word} is kept beside the {other}, where $x_{{{number}}} = {amount}$\n"
        "holds, as \\cite{{{other}{number}}} shows.\n\n",
        "\\end{document}\n",
    ),
    "mathlean": (
        "Bounds.lean",
        "import Mathlib.Tactic\n\n",
        "theorem {word}_{number} (n : Nat) (h : {other} n) : n ≤ n + {amount} := by\n  unfold {other} at h\n"
        "  omega\n\n",
        "",
    ),
    "molecule": (
        "shelf.sdf",
        "",
        "{word} {number}\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n"
        "{amount:7}.00    0.0000    0.0000 C   0  0\n    0.0000    1.4000    0.0000 O   0  0\n  1  2  1  0\n"
        "M  END\n>  <shelf>\n{other}\n\n$$$$\n",
        "",
    ),
    "obj3d": (
        "mesh.obj",
        "o mesh\n",
        "v {number}.25 {amount} 0.125\nv {number}.5 1.75 0.375\nv {number}.75 2.5 0.625\nf -3 -2 -1\n",
        "",
    ),
    "protein": (
        "model.pdb",
        "",
        "ATOM  {number:5}  CA  GLY A{number:5}   {amount:8}{number:8}   2.250  1.00 20.00           C\n",
        "END\n",
    ),
    "quantum": (
        "walk.qasm",
        'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[1000000];\nqreg spare[1];\n',
        "crz({amount}) q[{number}], spare[0];\n",
        "",
    ),
    "robotics": (
        "robot.urdf",
        '<robot name="chain">\n<link name="base"/>\n',
        '<link name="{word}_{number}">\n  <inertial><mass value="{amount}"/></inertial>\n'
        '  <visual><geometry><mesh filename="{other}.stl"/></geometry></visual>\n</link>\n'
        '<joint name="joint_{number}" type="fixed">\n  <parent link="base"/>\n'
        '  <child link="{word}_{number}"/>\n</joint>\n',
        "</robot>\n",
    ),
    # A template cannot work out checksums, so what varies is the name and the stop time.
    "satellite": (
        "sets.tle",
        "",
        "{word} {other} {number}\n1 70412U 31017A   31088.52341207  .00004312  00000+0  21874-3 0  9994\n"
        "2 70412  97.4417 163.0921 0011873  84.2216 276.0372 15.18342207 11847 0.0 {amount} 60.0\n",
        "",
    ),
    "screenplay": (
        "script.fountain",
        "Title: Stock\n\n",
        "INT. STORE {number} - DAY\n\nThe {word} lies beside the {other}.\n\nCLERK\n(counting)\n"
        "Shelf {number} has {amount} of the {word}.\n\n",
        "",
    ),
    "slides": (
        "deck.md",
        "---\nmarp: true\n---\n\n# Stock\n",
        "\n---\n\n## Item {number}\n\n- The {word} costs {amount} a week\n- It is kept beside the {other}\n\n"
        "<!-- Show the {word}. -->\n",
        "",
    ),
    "starcatalog": (
        "stars.vot",
        '<VOTABLE><RESOURCE><TABLE>\n<FIELD name="id" datatype="long" ucd="meta.id;meta.main"/>\n'
        '<FIELD name="name" datatype="char" arraysize="*"/>\n'
        '<FIELD name="class" datatype="char" arraysize="*"/>\n<FIELD name="flux" datatype="double"/>\n'
        "<DATA><TABLEDATA>\n",
        "<TR><TD>{number}</TD><TD>{word}</TD><TD>{other}</TD><TD>{amount}</TD></TR>\n",
        "</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>\n",
    ),
    "subtitles": (
        "film.vtt",
        "WEBVTT\n",
        "\n{number}:00:01.000 --> {number}:00:02.500\nThe {word} of {other} has\n{amount} sheep in pen {number}.\n",
        "",
    ),
    "vector": (
        "drawing.svg",
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 900">\n',
        '<g id="{word}{number}" transform="translate(0 {number})">\n'
        '  <path d="M 2 3 L {amount} 8 Z" style="fill:none;stroke:#336699"/>\n'
        '  <text x="4" y="9">{other}</text>\n</g>\n',
        "</svg>\n",
    ),
    "weather": (
        "metars.txt",
        "",
        "METAR KQAB {number:06}Z 31018KT 10SM BKN008 M03/M05 A2968 RMK AO2 {word} {other} SLP{amount}\n",
        "",
    ),
    "weaving": (
        "draft.wif",
        "[WIF]\nVersion=1.1\n[CONTENTS]\nCOLOR TABLE=true\n[COLOR TABLE]\n",
        "1{number}={amount},{number},40\n",
        "",
    ),
}
