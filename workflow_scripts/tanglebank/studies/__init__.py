"""What a study shows: the schema of its figures, their statistics, and the claims."""
