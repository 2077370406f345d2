"""Write tables for people and their tools."""
