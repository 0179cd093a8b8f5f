"""Give the candidate the seed's labels, so that references compare by what they point to.

The labelled groups are matched first, blind to all labels. After that a consistent renumbering has
left no trace, and only the groups that something points to still have labels.
"""

from fidelity.align.references.scopes import resolve_references

__all__ = ["resolve_references"]
