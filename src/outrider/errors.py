"""The two ways in which outrider fails, told apart by whose fault it is."""

__all__ = ["InputError", "OutriderError", "SourceError", "explain"]


class OutriderError(Exception):
    """A failure whose message is fit to show to a user."""

    exit_code = 3


class InputError(OutriderError, ValueError):
    """The caller's input is wrong. The message names the file, the place and the cure."""

    exit_code = 2


class SourceError(OutriderError):
    """GitHub, git or the disk failed."""


def explain(error: Exception) -> OutriderError:
    """Any failure as one that a front can show."""
    if isinstance(error, OutriderError):
        return error
    if isinstance(error, MemoryError):
        return SourceError("out of memory; give a smaller input, or allow the process more")
    if isinstance(error, UnicodeEncodeError) and error.encoding == "utf-8":
        # Python keeps such bytes of an argument as lone surrogates, which cannot be stored.
        place = error.object[max(0, error.start - 10) : error.start]
        return InputError(f"the text after {place!r} is not valid UTF-8; give it in that encoding")
    if isinstance(error, OSError):
        return SourceError(str(error))
    return OutriderError(f"internal error: {error!r}; set OUTRIDER_DEBUG=1 to see where, and please report it")
