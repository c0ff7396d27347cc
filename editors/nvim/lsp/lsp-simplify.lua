---@type vim.lsp.Config
return {
  cmd = { "lsp-simplify", "serve" },
  filetypes = {
    "asciidoc",
    "gitcommit",
    "html",
    "markdown",
    "markdown.mdx",
    "mdx",
    "org",
    "pandoc",
    "plaintex",
    "quarto",
    "rmd",
    "rst",
    "tex",
    "text",
    "typst",
    "xhtml",
  },
  -- The server finds each file's config itself, so one server does for a whole repository.
  root_markers = { ".git", "simplify.toml" },
}
