"""The formats that users' files come in, each read into a `Table`."""
