"""Run a format's parser on one file, so that neither its content nor a fault in the parser stops a comparison."""

from __future__ import annotations

from fidelity.errors import FidelityError, LimitError, SourceError
from fidelity.syntax.lines import LINES, read_lines
from fidelity.tree import SYNTAX, Format, Group, Kind, Source

#: The code of the problem that stands for a fault in a parser.
PARSER_FAILED = "parser-failed"
_BYTES = Kind("content")


def _read_bytes(source: Source) -> Group:
    from fidelity.syntax.archives import digest_of

    return Group(LINES, [digest_of(_BYTES, source.data)])


def _read_unknown(source: Source) -> Group:
    root = _read_bytes(source) if source._binary else read_lines(source)
    source._weight_as_plain_text = root.weight
    return root


#: The format of a file that is in none of its domain's.
UNKNOWN = Format("unknown", _read_unknown)


def parse_file(source: Source, format_: Format, name: str, *, forgiving: bool) -> Group:
    """The file's tree. If `forgiving`, as for a candidate, a file that cannot be read at all is only a problem."""
    binary = source._binary
    if not source._content or not (binary or format_.binary or source.text.strip()):
        return Group(LINES, ())
    try:
        if binary and not format_.binary and format_ is not UNKNOWN:
            source.problem(SYNTAX, f"not text, so it cannot be read as {format_.name}")
            return _read_unknown(source)
        return format_.parse(source)
    except RecursionError:
        raise LimitError("max_depth", source.options.max_depth) from None
    except (LimitError, MemoryError):
        raise
    except SourceError as error:
        if not forgiving:
            raise SourceError(f"cannot read {name} as {format_.name}: {error}") from error
        source.forget_problems(0)
        source.problem(SYNTAX, f"cannot be read as {format_.name}: {error}")
        return Group(LINES, ())
    except FidelityError:
        raise
    except Exception as error:  # a fault in a parser must not stop a pipeline, nor pass unseen
        source.forget_problems(0)
        source.problem(PARSER_FAILED, f"the {format_.name} parser failed ({type(error).__name__}: {error})")
        return _read_unknown(source)
