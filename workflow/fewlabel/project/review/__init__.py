"""A systematic review: its searches, its two stages, its full texts, and its PRISMA diagram."""
