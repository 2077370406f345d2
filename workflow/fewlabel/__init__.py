"""Text classification where labels are scarce."""
