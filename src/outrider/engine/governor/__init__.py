"""May the agent do this write now? Nothing is imported here, so that the hook loads only `submissions`."""
