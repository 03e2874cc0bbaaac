"""The decisions of `work`: who goes next, whether a patch is ready, and the words for the agent and the maintainers."""
