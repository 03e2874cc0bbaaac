"""How close an agent's replay of past work comes to what the project did, and whether that earns more autonomy."""
