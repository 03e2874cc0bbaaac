from outrider.operations import Table

OPERATIONS: Table = {}
