- id: hookgate-lint
  name: hookgate lint
  description: Find the Claude Code hooks that silently do nothing
  entry: hookgate lint
  language: rust
  # A hook's script can break it too, so the whole project is linted.
  pass_filenames: false
  files: (^|/)(\.claude|\.claude-plugin|hooks|skills|agents|workflows)/|\.sh$
