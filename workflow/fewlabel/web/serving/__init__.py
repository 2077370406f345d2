"""`fewlabel serve`: one saved model behind HTTP. It shares nothing with the app."""
