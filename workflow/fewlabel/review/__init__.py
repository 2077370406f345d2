"""What a person should read next: ranked records, doubtful labels, and when to stop."""
