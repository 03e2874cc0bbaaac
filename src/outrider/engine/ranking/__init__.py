"""Which issue is worth doing: the five-factor score, its signals and AI-policy fatigue."""
