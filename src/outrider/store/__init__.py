"""What outrider keeps: one database of data, and caches that rebuild themselves."""
