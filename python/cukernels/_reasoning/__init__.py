"""Rules, and inference over triples."""
