"""Files into and out of a project: inputs, exports, and sheets that come back."""
