"""Which blocks are the documents, and which are only quoted beside them."""

from __future__ import annotations

import re
from collections import defaultdict

from fidelity.gate.replies.names import inside_folder
from fidelity.gate.replies.page import Block, Page, quoted
from fidelity.gate.replies.seed import Seed, words_of

_COMMANDS = frozenset(("bash", "sh", "shell", "zsh", "console", "terminal", "powershell", "cmd", "shell-session"))
_SCRIPTS = (".sh", ".bash", ".zsh", ".ps1", ".bat", ".cmd")
_DIFF = re.compile(r"(?m)\A\s*+(?:diff --git |--- \S.*+\n\+\+\+ \S|@@ .*@@|\*\*\* Begin Patch)|^<{7} SEARCH")
_COMMAND = re.compile(r"(?:\$|>>>|python3?|pip3?|pytest|npm|npx|node|cd|make|git|cargo|docker|curl) \S|\./\w")
_TO_RUN = re.compile(r"(?i)\b(?:with|run|use) (?:this|the following) (?:\w++ )?(?:script|command)\b")
_OF_THE_OLD = re.compile(
    r"(?i)\b(?:before|was|old|original(?:ly)?|previous(?:ly)?|chang(?:ed|es?)|replaced|removed|deleted)\b"
)
_AS_IT_WAS = re.compile(r"(?i)[#* ]*+(?:the )?(?:before|old|original)(?: \w++)?[*:]*+")
_OF_USE = re.compile(r"(?i)\b(?:examples?|usage|use|call|run|outputs?|prints?|test|verify|check|view|preview|build)\b")
_GOES_ON = re.compile(
    r"(?i)\b(?:continu\w++|part \w++|the rest|remaining|remainder|second half|append|add|insert|alternativ\w++"
    r"|option \w\b|or\b[,:])"
)
_OF_THE_FOLDER = re.compile(r"(?i)\b(?:structure|layout)\b")
_NEW_FILE = re.compile(r"(?i)\b(?:new|creat\w++|add(?:ed)?|save\w*+|split|moved?)\b")
_MOST_QUOTED = 20
_NOT_THE_TEXT = "The reply has only a patch or a command for {}. Send its whole text, with the edit made."
_RIVALS = "The blocks on lines {} and {} may each be {}, or a part of it. Send it once, whole, in one block{}."
_NAMELESS = "The block on line {} has no name. Put its file's name after the opening fence, or leave it out."


def choose(page: Page, seed: Seed, blocks: list[Block]) -> dict[str, Block]:
    """Each document by its name, which is "" only if it is the only one."""
    for block in blocks:
        _settle_name(block, seed)
    kept = [block for block in blocks if not _is_aside(block, seed)]
    if len(kept) > 1 and seed:
        kept = [block for block in kept if not _is_the_seed_quoted(block, seed)] or kept
    if blocks and not kept and seed:
        page.note("no-document", _NOT_THE_TEXT.format("the document"), blocks[0].opening)
        return {}
    groups: dict[str, list[Block]] = defaultdict(list)
    for block in kept or blocks:
        if not block.name and len(seed.files) > 1:
            block.name, block.mentioned = seed.file_like(block.distinct), True
        groups[block.name].append(block)
    unnamed = groups.pop("", [])
    if len(groups) == 1 and len(seed.files) <= 1 and all(each.mentioned for group in groups.values() for each in group):
        # The sentence that names the file may stand above a snippet, and not above the document.
        (group,) = groups.values()
        group += unnamed
        unnamed = []
    files = {name: _main_block(page, seed, name, group) for name, group in groups.items()}
    if unnamed and not files:
        files[""] = _main_block(page, seed, "", unnamed)
    elif unnamed:
        _note_unnamed(page, files, unnamed)
    chosen = set(files.values())
    for block in blocks:
        if block.name and block.name not in files and "" not in files and _is_diff(block):
            page.note("no-document", _NOT_THE_TEXT.format(quoted(block.name)), block.opening)
        for code, message, line in block.doubts:
            # What was cut off may have been followed by anything.
            if block in chosen or code != "ambiguous-reply":
                page.note(code, message, line)
    return files


def _settle_name(block: Block, seed: Seed) -> None:
    if not block.name:
        return
    if block.mentioned and (
        (block.language in _COMMANDS and not block.name.endswith(_SCRIPTS))
        or (seed and not seed.name_for(block.name) and not _NEW_FILE.search(block.lead) and _is_like(block, seed))
    ):
        block.name = ""
    elif known := seed.name_for(block.name):
        block.name = known
        # "To match app.py, I changed the ledger:" must not put the ledger in app.py.
        if block.mentioned and len(seed.files) > 1 and seed.file_like(block.distinct) not in ("", known):
            block.doubts += (("ambiguous-reply", _NAMELESS.format(block.opening + 1), block.opening),)
    else:
        name, is_safe = inside_folder(block.name)
        if not is_safe:
            message = (
                f"The name {quoted(block.name)} leads out of the folder or into version control. Give a relative name."
            )
            block.doubts += (("unsafe-name", message, block.opening),)
        block.name = seed.name_for(name) or name


def _is_like(block: Block, seed: Seed) -> bool:
    return 2 * len(block.distinct & seed.lines.keys()) > len(block.distinct)


def _is_diff(block: Block) -> bool:
    return block.language in ("diff", "patch", "udiff") or bool(_DIFF.search(block.text))


def _is_aside(block: Block, seed: Seed) -> bool:
    """Whether a block is a command to run or a diff to read, when the document is neither."""
    if _is_diff(block):
        return not (block.name.endswith((".diff", ".patch")) or seed.has_diff)
    if block.name or len(block.lines) > _MOST_QUOTED:
        return False
    is_run = block.language in _COMMANDS or _TO_RUN.search(block.lead)
    if not is_run and not (block.size and all(map(_COMMAND.match, block.distinct))):
        return False
    words = words_of(block.text)
    is_edited = any(line in seed.lines for line in block.distinct) or 2 * len(words & seed.words) >= len(seed.words) > 0
    return not block.text.startswith("#!") and not is_edited


def _is_the_seed_quoted(block: Block, seed: Seed) -> bool:
    """Whether a block is the original, shown as such beside the new version."""
    return bool(_AS_IT_WAS.fullmatch(block.lead)) and list(filter(None, block.plain)) == seed.files.get(
        block.name if len(seed.files) > 1 else next(iter(seed.files))
    )


def _main_block(page: Page, seed: Seed, name: str, blocks: list[Block]) -> Block:
    """The one of these blocks that is the document. Any other that may be, or be a part of it, is a problem."""
    if len(blocks) == 1:
        return blocks[0]
    lines = frozenset(seed.files.get(name) or seed.lines) if name in seed.files or len(seed.files) == 1 else frozenset()
    main = max(reversed(blocks), key=lambda block: block.size + 4 * sum(map(len, block.distinct & lines)))
    for block in blocks:
        if block is not main and not _is_quotation(block, main):
            what = quoted(name) if name else "the document"
            first, second = sorted((block.opening + 1, main.opening + 1))
            advice = "" if name else "; if they are several files, name each"
            page.note("ambiguous-reply", _RIVALS.format(first, second, what, advice), block.opening)
    return main


def _is_quotation(block: Block, main: Block) -> bool:
    if not block.size or (block.size == main.size and block.text.rstrip() == main.text.rstrip()):
        return True
    if _GOES_ON.search(block.lead) or (_GOES_ON.search(main.lead) and 4 * block.size > main.size):
        return False
    if 3 * block.size > 2 * main.size:
        return False
    if block.distinct <= main.distinct:
        return True
    if len(block.distinct) > _MOST_QUOTED or 2 * block.size > main.size or (block.name and not block.mentioned):
        return False
    # An old line is quoted beside its new form; the second part of a document comes with no such word.
    return bool(_OF_THE_OLD.search(block.lead) or _OF_USE.search(block.lead))


def _note_unnamed(page: Page, files: dict[str, Block], unnamed: list[Block]) -> None:
    whole = Block(0, 0, [line for block in files.values() for line in block.lines])
    for block in unnamed:
        is_listing = "└── " in block.text and _OF_THE_FOLDER.search(block.lead)
        if not is_listing and not _is_quotation(block, whole):
            page.note("ambiguous-reply", _NAMELESS.format(block.opening + 1), block.opening)
            files.setdefault(f"unnamed-{block.opening + 1}", block)
