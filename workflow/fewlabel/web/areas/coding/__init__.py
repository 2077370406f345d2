"""A coding study: finding classes, the coded table, and the shares."""
