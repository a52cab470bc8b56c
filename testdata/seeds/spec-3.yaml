worker: {agent: general-purpose, model: sonnet, prompt: Fix the bug}
reviewer: {agent: general-purpose, model: opus, prompt: Review the fix}
config: {max_iterations: 3, quality_gate: all_pass, auto_commit: true}
