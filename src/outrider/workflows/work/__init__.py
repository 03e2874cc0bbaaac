"""From an issue to a proven branch, with the user's own agent.

`run` chooses the issues and hands each to `item`, which prepares a workspace, goes through `rounds` and delivers.
"""
