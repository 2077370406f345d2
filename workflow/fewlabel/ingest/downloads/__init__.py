"""Find named resources in a mirror, in a cache or at their publisher."""
