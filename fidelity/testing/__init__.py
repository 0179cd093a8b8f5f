"""Assertions for tests of documents, and the conformance kit for tests of domains."""

from fidelity.testing.assertions import assert_intact, assert_passes
from fidelity.testing.conformance import ConformanceError, check_domain

__all__ = ["ConformanceError", "assert_intact", "assert_passes", "check_domain"]

# Tracebacks and pickles give the public name.
ConformanceError.__module__ = __name__
