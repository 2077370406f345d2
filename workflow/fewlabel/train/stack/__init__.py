"""`stack`: linear members on several views and levels, combined on out-of-fold scores."""
