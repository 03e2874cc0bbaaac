"""From events to Task Episodes, a review packet of comparable groups, and ranked candidates for learning."""
