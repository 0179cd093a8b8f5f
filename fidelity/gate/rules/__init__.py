"""Which changes and problems the rules of a policy account for."""

from fidelity.gate.rules.rule import Rule, read_rule
from fidelity.gate.rules.tally import violations_of

__all__ = ["Rule", "read_rule", "violations_of"]
