-- Uses bt lsp as a person would, through Neovim's own commands. An error makes Neovim exit with 1.

local function await(what, holds)
  assert(vim.wait(60000, holds, 10), what .. " did not come; the findings are " .. vim.inspect(vim.diagnostic.get()))
end

local function expect(got, want)
  assert(vim.deep_equal(got, want), "got " .. vim.inspect(got) .. ", want " .. vim.inspect(want))
end

local function open(name)
  vim.cmd.edit(name)
  await("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
  return vim.api.nvim_get_current_buf()
end

local function go_to(pattern)
  vim.cmd("1")
  assert(vim.fn.search(pattern) > 0, pattern .. " is not in the buffer")
end

local function has(buffer, text)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n"):find(text, 1, true) ~= nil
end

local function ask(method)
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000)))
  assert(not answer.err, vim.inspect(answer.err))
  return answer.result
end

local function completions()
  return vim.tbl_map(function(item) return item.label end, ask("completion"))
end

local function findings(buffer, count)
  await(count .. " findings", function() return #vim.diagnostic.get(buffer) == count end)
  return vim.diagnostic.get(buffer)
end

-- A finding underlines the right bytes after characters of two code units, and its fix mends it.
local main = open("main.xml")
local typo = findings(main, 1)[1]
expect(vim.api.nvim_buf_get_text(main, typo.lnum, typo.col, typo.end_lnum, typo.end_col, {}), { 'spede="2"' })
go_to("spede")
vim.lsp.buf.code_action({ apply = true })
await("the fix", function() return has(main, 'name="🤖 é" speed="2"') end)
findings(main, 0)

go_to("Drive")
assert(ask("hover").contents.value:find("Metres a second", 1, true))

-- Completion works in a tag that is half typed.
go_to("<Drive")
vim.cmd("normal! O<Drive  ")
expect(completions()[1], "speed")
await("a finding", function() return #vim.diagnostic.get(main) > 0 end)
vim.cmd("normal! dd")
findings(main, 0)

-- A subtree is found in the included file, whose unsaved text then counts.
go_to([[ID="\zsDock]])
vim.lsp.buf.definition()
await("the jump", function() return vim.fn.expand("%:t") == "dock.xml" end)
local dock = open("parts/dock.xml")
go_to([[ID="\zsDock]])
vim.cmd("normal! iOld")
assert(findings(main, 1)[1].message:find("Dock", 1, true))
vim.cmd("substitute/OldDock/Dock/")
findings(main, 0)

go_to([[ID="\zsDock]])
vim.lsp.buf.rename("Berth")
await("the rename", function() return has(main, '<SubTree ID="Berth"') and has(dock, '<BehaviorTree ID="Berth"') end)

expect(ask("documentSymbol")[1].name, "Berth")
vim.lsp.buf.format({ timeout_ms = 60000 })
assert(has(dock, "\n    <Drive/>\n"))

local scenario = open("run.yaml")
expect(findings(scenario, 1)[1].lnum, 2)
go_to("Driev")
assert(vim.list_contains(completions(), "Drive"))

-- XML that is no tree gets nothing, even if it is wrong.
local other = open("package.xml")
expect(completions(), {})
expect(vim.diagnostic.get(other), {})

local exit_code
local client = vim.lsp.get_clients()[1]
vim.lsp.start(vim.tbl_extend("force", client.config, {
  name = "second",
  cmd = { "bt", "lsp", "--stdio" },
  on_init = function(second) vim.schedule(function() second:stop() end) end,
  on_exit = function(code) exit_code = code end,
}), { attach = false })
await("the exit", function() return exit_code ~= nil end)
expect(exit_code, 0)
print("the session is over")
