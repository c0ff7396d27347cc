# Save as .github/workflows/simplify.yml. In the repository's variables, set LSP_SIMPLIFY_SOURCE to
# what pip should install: a wheel in the repository, or git+URL@TAG of your copy of lsp-simplify.
name: Plain words
on: [pull_request]
permissions:
  contents: read
jobs:
  simplify:
    runs-on: ubuntu-latest
    env:
      SOURCE: ${{ vars.LSP_SIMPLIFY_SOURCE }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$SOURCE"
      - uses: actions/cache@v4
        with:
          path: ~/.local/share/lsp-simplify
          key: lsp-simplify-${{ vars.LSP_SIMPLIFY_SOURCE }}
      # To leave out what is there already, add: --baseline simplify-baseline.json
      - run: lsp-simplify check --strict --format github .
