"""The library inside other tools."""
