"""A scripted stand-in for a coding agent, for the demo. It is no model, and knows only issue 41 of the example.

Its first patch has a mistake, which outrider sends back. Its second is right.
"""

import os
from pathlib import Path

FAULTY = "    return {person: round(total / len(people)) for person in people}\n"
FIRST_TRY = """\
    share, spare = divmod(total, len(people))
    return {person: share + 1 if place <= spare else share for place, person in enumerate(people)}
"""
TEST = """
    def test_spare_cents_go_to_the_first_people(self):
        self.assertEqual(split_evenly(1000, ["ada", "bo", "cy"]), {"ada": 334, "bo": 333, "cy": 333})
"""
SUMMARY = """\
<pull-request>
Give the spare cents of a split to the first people

Each share was rounded by itself, so the remainder was lost. The shares now add up to the total.
</pull-request>"""

source, tests = Path("tally/split.py"), Path("tests/test_split.py")
if os.environ["OUTRIDER_ROUND"] == "1":
    tests.write_text(tests.read_text() + TEST)
    source.write_text(source.read_text().replace(FAULTY, FIRST_TRY))
else:
    source.write_text(source.read_text().replace("place <= spare", "place < spare"))
print(SUMMARY)
