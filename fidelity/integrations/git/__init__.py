"""What changed in a git repository: the diff driver, `fidelity git` and the pre-commit hook."""
