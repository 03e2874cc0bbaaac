"""The arguments that `brief` gives to `judge`."""

from datetime import datetime
from typing import NamedTuple

from outrider.engine.config.goal_spec import GoalSpec
from outrider.engine.issues import Listing, Repository
from outrider.engine.policy.verdict import PolicyVerdict


class Setting(NamedTuple):
    repository: Repository
    listing: Listing
    policy: PolicyVerdict
    goal: GoalSpec
    now: datetime
