"""Split texts into tokens and sentences, by rule and without losing a character."""
