import unittest

from tally.bills import Bill
from tally.split import balances, split_evenly


class SplitTest(unittest.TestCase):
    def test_a_total_is_shared_equally(self):
        self.assertEqual(split_evenly(900, ["ada", "bo", "cy"]), {"ada": 300, "bo": 300, "cy": 300})

    def test_the_payer_is_owed_the_shares_of_the_others(self):
        self.assertEqual(balances([Bill("ada", 1000, ["ada", "bo"])]), {"ada": 500, "bo": -500})
