"""Finding the syntax errors that a patch brings in. Each module returns a file's first `SyntaxFault`, or None."""
