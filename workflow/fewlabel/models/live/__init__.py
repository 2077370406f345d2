"""The model that refits after every decision, and the records that it asks for."""
