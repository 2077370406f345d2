"""What a table's columns mean: which hold texts, ids, labels and dates, and how to read them."""
