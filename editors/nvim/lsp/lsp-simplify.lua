---@type vim.lsp.Config
return {
  cmd = { "lsp-simplify", "serve" },
  filetypes = { "markdown", "markdown.mdx", "mdx", "text" },
  root_markers = { "simplify.toml", ".git" },
}
