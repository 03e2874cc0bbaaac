"""What earlier test runs showed, so that an unchanged patch is not run twice."""

from outrider.engine.check.proof import Proof
from outrider.engine.digests import digest_of
from outrider.engine.edits import Edits
from outrider.engine.proof.costs import Timings
from outrider.engine.records import Record
from outrider.store.cache import KeyedCache

__all__ = ["PROOFS", "TIMINGS", "StoredProof", "patch_key"]


class StoredProof(Record, frozen=True):
    proof: Proof
    conditions: str
    """A digest of the commands and the environment. A result under other conditions is run again."""


PROOFS = KeyedCache("proofs", StoredProof)
"""By `patch_key`."""
TIMINGS = KeyedCache("test-timings", Timings, capacity=200)
"""By repository and test command."""


def patch_key(base: str, edits: Edits) -> str:
    """Return a key that is the same wherever the patch is: in the work tree, in a commit or in a diff."""
    parts: list[str | bytes] = [base]
    for path, file in sorted(edits.items()):
        parts += [path, *(file or ("deleted", b""))]
    return digest_of(*parts)
