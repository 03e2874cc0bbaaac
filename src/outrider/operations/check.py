from outrider.engine.paths import classify_path
from outrider.engine.references import extract_linked_issues
from outrider.operations import Table

OPERATIONS: Table = {"classify_path": classify_path, "extract_linked_issues": extract_linked_issues}
