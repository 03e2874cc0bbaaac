"""Splits shared bills and says who owes whom."""
