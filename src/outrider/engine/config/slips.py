from outrider.engine.config.typos import unknown_keys
from outrider.engine.config.typos import with_mended_globs as with_working_globs
from outrider.engine.config.typos import with_stated_stops as with_plain_stops

__all__ = ["unknown_keys", "with_plain_stops", "with_working_globs"]
