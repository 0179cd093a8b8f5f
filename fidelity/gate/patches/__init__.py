"""The edits that models write, applied in full or not at all."""
