"""The hook's second process: submissions come in as JSON, and its decision goes out with the reason."""

import json
import sys

from outrider.engine.governor.submission import Submission
from outrider.report.governor import hook_answer
from outrider.workflows.governor.ask import govern

if __name__ == "__main__":
    print(json.dumps(hook_answer(govern(Submission(*fields)) for fields in json.load(sys.stdin))))
