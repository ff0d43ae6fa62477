-- Opens a policy with the configuration in editors/neovim, and uses the language server as a person
-- would. Run from the repository's root, with `hedgerow` on PATH:
--   nvim --clean --headless --cmd 'set runtimepath^=editors/neovim' -c 'luafile tests/checks/editors/neovim.lua'

local PATIENCE_MS = 60000

local function wait_for(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 20), "gave up waiting for " .. what)
  io.stdout:write("ok: ", what, "\n")
end

local function line(number)
  return vim.fn.getline(number)
end

local function check()
  local folder = vim.fn.tempname() .. " é"
  vim.fn.mkdir(folder)
  vim.fn.writefile(vim.fn.readfile("tests/checks/editors/typo.policy"), folder .. "/typo.policy")
  vim.cmd.edit(vim.fn.fnameescape(folder .. "/typo.policy"))
  assert(vim.bo.filetype == "hedgerow" and vim.bo.commentstring == "// %s", "the file type is not set")

  wait_for("a diagnostic on the misspelt name", function()
    local found = vim.diagnostic.get(0)[1]
    return found and found.code == "unknown-id" and found.lnum == 8 and found.col == 7
  end)

  local client = assert(vim.lsp.get_clients({ name = "hedgerow" })[1])
  vim.api.nvim_buf_set_lines(0, 8, 9, true, { "refuse no" })
  local place = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = 8, character = 9 } }
  local result = assert(client:request_sync("textDocument/completion", place, PATIENCE_MS)).result
  wait_for("the commitment among the completions", function()
    return vim.iter(result.items or result):any(function(item)
      return item.label == "no_promises"
    end)
  end)

  vim.api.nvim_buf_set_lines(0, 8, 9, true, { "refuse no_promises" })
  wait_for("no diagnostic once it is mended", function()
    return #vim.diagnostic.get(0) == 0
  end)

  vim.api.nvim_win_set_cursor(0, { 9, 8 })
  vim.lsp.buf.rename("modest")
  wait_for("a rename in both places", function()
    return line(5) == "commitment modest {" and line(9) == "refuse modest"
  end)

  wait_for("a highlighted keyword", function()
    local token = (vim.lsp.semantic_tokens.get_at_pos(0, 0, 0) or {})[1]
    return token and token.type == "keyword"
  end)
end

local passed, problem = pcall(check)
if not passed then
  io.stderr:write(problem, "\n")
end
vim.cmd(passed and "quitall!" or "cquit")
