"""May the agent submit this now? Nothing is imported here, so that the hook loads only `submission`."""
