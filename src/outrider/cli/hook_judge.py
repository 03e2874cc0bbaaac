"""The hook's second process: submissions come in as JSON, and its decision goes out with the reason."""

import json
import sys

import msgspec

from outrider.engine.governor.submission import Submission
from outrider.report.governor import hook_answer
from outrider.workflows.governor.ask import govern

if __name__ == "__main__":
    submissions = msgspec.convert(json.load(sys.stdin), list[Submission])
    print(json.dumps(hook_answer(map(govern, submissions))))
