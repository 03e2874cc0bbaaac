"""What `init` puts into the settings of each agent, and how to edit those files without harming them."""
