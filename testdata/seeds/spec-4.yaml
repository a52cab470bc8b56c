phases:
  - {id: plan, read_only: true, content: heading}
  - {id: check, verdict: approval, back_to: plan}
  - {id: sign-off, checkpoint: true}
  - {id: build, commit: true}
