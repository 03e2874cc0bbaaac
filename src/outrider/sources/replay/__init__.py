"""Reading history, making snapshots, and running commands in them here or on a cluster."""
