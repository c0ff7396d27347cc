local M = {}

local NAME = "lsp-simplify"
local DOCTOR_TIMEOUT_MS = 120000 -- It loads each installed model.

local function check_clients(config)
  local clients = vim.lsp.get_clients({ name = NAME })
  for _, client in ipairs(clients) do
    local count = vim.tbl_count(client.attached_buffers)
    vim.health.ok(("Running on %d buffer(s) in %s"):format(count, client.root_dir or "no project"))
  end
  if #clients == 0 then
    vim.health.info(
      "Not running. It starts for these file types: " .. table.concat(config.filetypes or {}, ", ")
    )
  end
end

local function check_stages(config)
  local command = vim.list_slice(config.cmd, 1, vim.fn.index(config.cmd, "serve"))
  table.insert(command, "doctor")
  -- The server takes only a model's name from `settings`, and it then replaces the rest.
  local model = vim.tbl_get(config, "settings", NAME, "model")
  local llm = model and { model = model } or config.init_options or {}
  for _, key in ipairs({ "model", "endpoint", "endpoint_key_env", "endpoint_format" }) do
    if llm[key] then
      table.insert(command, ("--%s=%s"):format((key:gsub("_", "-")), llm[key]))
    end
  end
  local result = vim.system(command, { text = true, env = config.cmd_env }):wait(DOCTOR_TIMEOUT_MS)
  local report = result.code == 0 and vim.health.ok or vim.health.error
  report(vim.trim((result.stdout or "") .. (result.stderr or "")))
end

function M.check()
  vim.health.start(NAME)
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  local config = vim.lsp.config[NAME]
  if vim.fn.executable(config.cmd[1]) == 0 then
    return vim.health.error(("`%s` was not found"):format(config.cmd[1]), {
      "Install the server: :help lsp-simplify-install",
      "Or give its full path: :help lsp-simplify-cmd",
    })
  end
  vim.health.ok("Server: " .. vim.fn.exepath(config.cmd[1]))
  -- 0.11.0 and 0.11.1 cannot say what is enabled.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled(NAME) then
    vim.health.warn("Not enabled", ('Add vim.lsp.enable("%s") to init.lua'):format(NAME))
  else
    check_clients(config)
  end
  check_stages(config)
end

return M
