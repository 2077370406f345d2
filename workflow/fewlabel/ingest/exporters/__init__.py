"""What is known about the programs whose files users bring."""
