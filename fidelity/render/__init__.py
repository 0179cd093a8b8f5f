"""Reports and trees, written for people."""
