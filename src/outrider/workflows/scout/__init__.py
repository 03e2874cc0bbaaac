"""Choosing issues: gathering them, and making the shortlist."""
