-- Uses the server as a person would, through Neovim's own commands, and writes what it saw to seen.json.
local PATIENCE_MS = 40000
local seen = {}

local function wait(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 50), 'gave up waiting for ' .. what)
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\n')
end

local function ask(method, params)
  params.textDocument = { uri = vim.uri_from_bufnr(0) }
  return select(2, next(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, PATIENCE_MS))).result
end

-- Answers the menus that are about to appear with the first item that holds one of these texts.
local function choose(wanted)
  local function find(labels)
    for index, label in ipairs(labels) do
      for _, part in ipairs(wanted) do
        if label:find(part, 1, true) then return index end
      end
    end
  end
  vim.ui.select = function(items, options, on_choice)
    local index = find(vim.tbl_map(options.format_item, items))
    on_choice(items[index], index)
  end
  -- Older releases put a server's question through inputlist, with numbered lines.
  vim.fn.inputlist = function(lines) return tonumber(lines[find(lines)]:match('^%d+')) end
end

local ok, failure = pcall(function()
  local errors = function() return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) end
  wait('a finding', function() return #errors() == 1 end)
  local finding = errors()[1]
  seen.finding = { code = finding.code or finding.user_data.lsp.code, line = finding.lnum + 1 }
  seen.hover = ask('hover', { position = { line = finding.lnum, character = finding.col } }).contents.value
  seen.lens = ask('codeLens', {})[1].command.title

  vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
  choose({ 'Tolerate' })
  vim.lsp.buf.code_action()
  wait('the fix', function() return #errors() == 0 end)
  seen.fixed = text()

  vim.api.nvim_win_set_cursor(0, { 2, 0 })
  choose({ 'Run on…', 'accelerated' })
  vim.lsp.buf.code_action()
  wait('the move', function() return text() ~= seen.fixed end)
  seen.moved = text()
end)

seen.failure = not ok and tostring(failure) or nil
vim.fn.writefile({ vim.fn.json_encode(seen) }, 'seen.json')
vim.cmd('qall!')
