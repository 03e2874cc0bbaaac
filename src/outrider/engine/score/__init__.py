"""Estimates of the score that Gittensor gives a merged pull request, from data that the user supplies."""
