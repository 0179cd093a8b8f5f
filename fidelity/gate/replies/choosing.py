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
_OF_THE_OLD = re.compile(
    r"(?i)\b(?:before|was|old|original(?:ly)?|previous(?:ly)?|chang(?:ed|es?)|replaced|removed|deleted)\b"
)
_AS_IT_WAS = re.compile(r"(?i)[#* ]*+(?:the )?(?:before|old|original)(?: \w++)?[*:]*+")
_OF_USE = re.compile(r"(?i)\b(?:examples?|usage|use|call|run|outputs?|prints?|test|verify|check|(?:pre)?view|build)\b")
_GOES_ON = re.compile(
    r"(?i)\b(?:continu\w++|part \w++|the rest|remaining|remainder|second half|append|add|insert|alternativ\w++"
    r"|option \w\b|or\b[,:])"
)
_NEW_FILE = re.compile(r"(?i)\b(?:new|creat\w++|add(?:ed)?|save\w*+|split|moved?)\b")
_MOST_QUOTED = 20
_ONLY_A_PATCH = "The reply has only a patch for {}. Send its whole text, with the edit made."
_RIVALS = "The blocks on lines {} and {} may each be {}, or a part of it. Send it once, whole, in one block{}."
_NAMELESS = "The block on line {} has no name. Put its file's name after the opening fence, or leave it out."


def choose(page: Page, seed: Seed, blocks: list[Block]) -> dict[str, Block]:
    """Each document by its name, which is "" only if it is the only one."""
    for block in blocks:
        _settle_name(block, seed)
    kept = [block for block in blocks if not _is_aside(block, seed)]
    if len(kept) > 1 and seed:
        kept = [block for block in kept if not _is_the_seed_quoted(block, seed)] or kept
    if not kept and seed and any(map(_is_diff, blocks)):
        page.note("no-document", _ONLY_A_PATCH.format("the document"), blocks[0].opening)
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
        _place_unnamed(page, seed, files, unnamed)
    chosen = set(files.values())
    for block in blocks:
        if block.name and block.name not in files and "" not in files and _is_diff(block):
            page.note("no-document", _ONLY_A_PATCH.format(quoted(block.name)), block.opening)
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
    else:
        name, is_safe = inside_folder(block.name)
        if not is_safe:
            message = f"The name {quoted(block.name)} is no path within the folder. Give each file a relative name."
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
    if block.language not in _COMMANDS and not (block.size and all(map(_COMMAND.match, block.distinct))):
        return False
    return not block.text.startswith("#!") and not any(line in seed.lines for line in block.distinct)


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


def _place_unnamed(page: Page, seed: Seed, files: dict[str, Block], unnamed: list[Block]) -> None:
    whole = Block(0, 0, [line for block in files.values() for line in block.lines])
    strays = [block for block in unnamed if not _is_quotation(block, whole)]
    missing = [name for name in seed.files if name and name not in files]
    if len(strays) == len(missing) == 1:
        expected = words_of("\n".join(seed.files[missing[0]]))
        if 2 * len(words_of(strays[0].text) & expected) >= len(expected):
            files[missing[0]] = strays[0]
            return
    for block in strays:
        page.note("ambiguous-reply", _NAMELESS.format(block.opening + 1), block.opening)
        files.setdefault(f"unnamed-{block.opening + 1}", block)
