"""Turning past changes into tasks, and grading what an agent makes of them."""
