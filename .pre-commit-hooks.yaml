- id: lsp-simplify
  name: lsp-simplify
  description: Find words that readers will find hard
  entry: lsp-simplify check --strict
  language: python
  files: (?i)\.(md|markdown|mdx|myst|qmd|rmd|txt|rst|tex|html?|adoc|asciidoc|org|typ|ipynb)$
  # One process, so that the model is loaded once.
  require_serial: true
  stages: [pre-commit, pre-push, manual]

- id: lsp-simplify-commit-msg
  name: lsp-simplify (commit message)
  description: Find hard words in a commit message
  entry: lsp-simplify check --strict
  language: python
  stages: [commit-msg]
