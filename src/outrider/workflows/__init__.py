"""One module for each question that outrider answers: gather, decide, record."""
