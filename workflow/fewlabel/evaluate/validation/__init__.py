"""Whether a model holds elsewhere and for everyone, and what it can count."""
