"""Short, stable names for content."""

import hashlib

__all__ = ["digest_of"]


def digest_of(*parts: str | bytes) -> str:
    """Return a SHA-256 digest in hexadecimal. Where one part ends and the next begins counts too."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(b"%d:" % len(data))
        digest.update(data)
    return digest.hexdigest()
