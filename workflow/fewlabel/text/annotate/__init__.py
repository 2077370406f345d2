"""Give tokens their concepts and their syntax."""
