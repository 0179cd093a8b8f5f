"""Let the intended edit through, and nothing else."""
