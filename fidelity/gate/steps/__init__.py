"""Guarded steps: working copies, all-or-none writing, and the store of checkpoints."""
