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
    if isinstance(error, OSError):
        return SourceError(str(error))
    return OutriderError(f"internal error: {error!r}; set OUTRIDER_DEBUG=1 to see where, and please report it")
