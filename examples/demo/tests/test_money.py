import unittest

from tally.money import format_amount, parse_amount


class MoneyTest(unittest.TestCase):
    def test_an_amount_may_have_a_dollar_sign(self):
        self.assertEqual(parse_amount("$12.50"), 1250)
        self.assertEqual(parse_amount("12.5"), 1250)

    def test_cents_have_two_digits(self):
        self.assertEqual(format_amount(1205), "$12.05")
