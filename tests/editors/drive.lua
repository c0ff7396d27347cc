-- Works through a file as a writer would, and prints what Neovim showed as JSON.
-- Arguments: the file, and words to wait for in the hover.
local file, awaited = arg[1], arg[2]

local function wait(what, condition)
  assert(vim.wait(150000, condition, 100), "timed out waiting for " .. what)
end

local function hover()
  vim.lsp.buf.hover({ focus = false })
  vim.wait(300)
  local window = vim.b.lsp_floating_preview
  if not (window and vim.api.nvim_win_is_valid(window)) then
    return ""
  end
  return table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")
end

local seen = {}
vim.cmd.edit(vim.fn.fnameescape(file))
wait("a diagnostic", function()
  return #vim.diagnostic.get(0) > 0
end)
local diagnostic = vim.diagnostic.get(0)[1]
seen.message = diagnostic.message
seen.marked = vim.api.nvim_buf_get_text(
  0, diagnostic.lnum, diagnostic.col, diagnostic.end_lnum, diagnostic.end_col, {}
)[1]

vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
local deadline = os.time() + 150
repeat
  seen.hover = hover()
until seen.hover:find(awaited, 1, true) or os.time() > deadline

vim.ui.select = function(items, options, choose)
  seen.menu = vim.tbl_map(options.format_item, items)
  choose(items[1], 1)
end
vim.lsp.buf.code_action()
wait("the fix to clear the diagnostic", function()
  return vim.bo.modified and #vim.diagnostic.get(0) == 0
end)
vim.cmd("silent write")
io.stdout:write(vim.json.encode(seen))
