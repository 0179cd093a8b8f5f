- id: fidelity
  name: fidelity
  description: Let the intended edits to documents through, and nothing else.
  entry: fidelity pre-commit
  language: python
  # pre-commit names no deleted file, so a commit that only deletes would be skipped.
  always_run: true
  # One process sees both ends of a rename.
  require_serial: true
  # A run that compared nothing, as with --all-files, says so.
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
