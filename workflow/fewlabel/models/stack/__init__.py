"""`stack`: members on several features and levels, combined on out-of-fold scores."""
