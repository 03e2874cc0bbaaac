"""The two ways in which outrider fails, told apart by whose fault it is."""

__all__ = ["InputError", "OutriderError", "SourceError"]


class OutriderError(Exception):
    """A failure whose message is fit to show to a user."""

    exit_code = 3


class InputError(OutriderError, ValueError):
    """The caller's input is wrong. The message names the file, the place and the cure."""

    exit_code = 2


class SourceError(OutriderError):
    """GitHub, git or the disk failed."""
