"""What the git commands on a line do to the branch that a later command on it submits."""

from outrider.engine.governor.submission import PlannedAdd, PlannedCommit
from outrider.engine.hook.invocation import Invocation, ParsedOptions

__all__ = ["GitSteps"]

_COMMIT_OPTIONS = "m/message F/file trailer C/reuse-message c/reedit-message t/template author date fixup squash"
_PLAIN_ADD_SWITCHES = {"A", "all", "u", "update", "f", "force", "v", "verbose"}
_MAY_CHANGE_THE_PATCH = "am apply cherry-pick checkout merge mv pull rebase reset restore revert rm stash switch"


class GitSteps:
    """The git commands that have been read so far."""

    def __init__(self) -> None:
        self.branch = "HEAD"
        self.commits: list[PlannedCommit] = []
        self.doubts: tuple[str, ...] = ()
        """Why the patch that is sent may not be the one that is checked."""
        self._adds: list[PlannedAdd] = []

    def follow(self, call: Invocation) -> None:
        verb, call, folder = _split_verb(call)
        words = [word for word in call.arguments if word not in ("-q", "--quiet")]
        if verb in ("add", "stage"):
            self._add(call, folder)
        elif verb == "commit":
            self._commit(call, folder)
        elif verb in ("checkout", "switch") and len(words) == 2 and words[0] in ("-b", "-c"):
            self.branch = words[1]
        elif verb in _MAY_CHANGE_THE_PATCH.split():
            self._doubt(f"`git {verb}` runs first")

    def _add(self, call: Invocation, folder: str) -> None:
        options = call.options("")
        is_plain = options.values.keys() <= _PLAIN_ADD_SWITCHES and not call.command.repeats
        if not is_plain or not all(map(call.known, [folder, *options.operands])):
            self._doubt("What `git add` stages is unknown")
        elif options.operands or options.has("A", "all", "u", "update"):
            pathspecs = tuple(options.operands)
            self._adds.append(PlannedAdd(folder, pathspecs, options.has("u", "update"), options.has("f", "force")))

    def _commit(self, call: Invocation, folder: str) -> None:
        options = call.options(_COMMIT_OPTIONS)
        if not all(map(call.known, [folder, *options.operands])):
            self._doubt("What `git commit` takes is unknown")
        elif options.operands or options.has("a", "all"):
            self._adds.append(PlannedAdd(folder, tuple(options.operands), only_tracked=True))
        # A relative path is most likely in the repository, and an absolute one a temporary file.
        if self._adds and any(not path.startswith(("/", "~", "..")) for path in call.command.files):
            self._doubt("A file is written before the commit")
        self.commits.append(PlannedCommit(_message(call, options), tuple(self._adds), options.has("amend")))
        self._adds = []

    def _doubt(self, reason: str) -> None:
        self.doubts = (f"{reason}, so the patch may differ from the one that was checked.",)


def _split_verb(call: Invocation) -> tuple[str, Invocation, str]:
    """Return git's subcommand, the call with only that subcommand's arguments, and the folder that it works in."""
    command, arguments = call.command, list(call.arguments)
    while arguments and arguments[0].startswith("-"):
        option = arguments.pop(0)
        value = arguments.pop(0) if option in ("-C", "-c") and arguments else ""
        if option == "-C":
            command = command._replace(folder=command.locate(value))
    return "".join(arguments[:1]), call._replace(command=command, arguments=arguments[1:]), command.folder


def _message(call: Invocation, options: ParsedOptions) -> str:
    from_files = [call.read_file(name) or "" for name in options.all("file")]
    return "\n\n".join([*options.all("message"), *from_files, *options.all("trailer")])
