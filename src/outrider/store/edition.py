from outrider.store.cache_version import cache_version as edition

__all__ = ["edition"]
