"""The final model: its folder, and its predictions for new texts."""
