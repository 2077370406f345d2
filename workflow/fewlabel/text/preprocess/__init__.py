"""Turn texts into tokens and sentences, learning and losing nothing."""
