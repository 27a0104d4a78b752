"""What people add to a report: marks on cases, and sign-offs."""
