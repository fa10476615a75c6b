name: Quell

on: pull_request

permissions:
  contents: read

env:
  QUELL_GIT_URL: __SOURCE__

jobs:
  gate:
    name: No test was weakened
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - id: source
        name: Find Quell's latest commit
        run: |
          : "${QUELL_GIT_URL:?set this repository variable to the git URL of Quell}"
          head=$(git ls-remote "$QUELL_GIT_URL" HEAD)
          echo "commit=${head%%[[:space:]]*}" >> "$GITHUB_OUTPUT"
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/quell
          key: quell-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.commit }}
      - name: Install Quell
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          COMMIT: ${{ steps.source.outputs.commit }}
        run: cargo install --locked --git "$QUELL_GIT_URL" --rev "$COMMIT" quell-cli
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cargo/bin/quell
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - run: quell gate --diff "origin/$GITHUB_BASE_REF" --format github
