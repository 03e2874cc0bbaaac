"""All that runs a user's command: workspaces, confinement, agents, test runs and executors."""
