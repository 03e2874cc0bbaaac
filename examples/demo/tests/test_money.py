from tally.money import format_amount, parse_amount


def test_an_amount_may_have_a_dollar_sign():
    assert parse_amount("$12.50") == parse_amount("12.5") == 1250


def test_cents_have_two_digits():
    assert format_amount(1205) == "$12.05"
