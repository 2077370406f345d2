"""A second opinion on each text, such as a language model's: how far to trust it, and its use."""
