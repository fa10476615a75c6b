# These run the `quell` on your PATH; see docs/install.md.
- id: quell-gate
  name: quell gate
  description: Fail when the uncommitted change weakens a test.
  entry: quell gate
  args: [--diff, HEAD]
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: quell-audit
  name: quell audit
  description: Reject tests that cannot serve as evidence.
  entry: quell audit
  language: system
  types_or: [python, javascript, jsx, ts, tsx, php]
  pass_filenames: false
