"""A language model's answers: how they come in, how good they are, and what they are used for."""
