"""A coding study: finding classes, coding every record, and the shares of the classes."""
