- id: hookgate-lint
  name: hookgate lint
  description: Find the Claude Code hooks that silently do nothing
  entry: hookgate lint
  language: rust
  # Changing or deleting any file can break the hook that runs it, so every commit lints the whole project.
  pass_filenames: false
  always_run: true
