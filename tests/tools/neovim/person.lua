-- What a person does in Neovim, with its default keys, and what they then expect to see.

local PATIENCE = 60000
local said, choices = {}, {}

vim.notify = function(message)
  table.insert(said, message)
end

local function expect(what, seen)
  assert(vim.wait(PATIENCE, seen, 50), ('never %s; heard %s'):format(what, vim.inspect(said)))
end

local function keys(typed)
  vim.api.nvim_feedkeys(vim.keycode(typed), 'xt', false)
end

local function hears(words)
  expect('heard ' .. words, function()
    return table.concat(said):find(words, 1, true) ~= nil
  end)
end

-- The answer to the next menu that has it.
local function chooses(words)
  table.insert(choices, words)
end

vim.ui.select = function(items, options, choose)
  -- A message that offers an undo comes as a menu.
  table.insert(said, options.prompt or '')
  for _, item in ipairs(items) do
    for at, words in ipairs(choices) do
      if options.format_item(item):find(words, 1, true) then
        table.remove(choices, at)
        return choose(item)
      end
    end
  end
  choose(nil)
end

local function hovers(line, pattern)
  expect('attached', function()
    return #vim.lsp.get_clients({ bufnr = 0 }) > 0
  end)
  local function shown()
    local window = vim.b.lsp_floating_preview
    if not (window and vim.api.nvim_win_is_valid(window)) then
      return ''
    end
    local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
    vim.api.nvim_win_close(window, true)
    return table.concat(lines, ' ')
  end
  expect('showed ' .. pattern, function()
    keys(line .. 'G0K')
    return vim.wait(3000, function()
      return shown():find(pattern) ~= nil
    end, 50)
  end)
end

-- Each diagnostic's line and the text under it, as `LINE:TEXT`.
local function underlines(expected)
  expect('underlined `' .. expected .. '`', function()
    local marks = vim.tbl_map(function(mark)
      local line = vim.fn.getline(mark.lnum + 1)
      return ('%d:%s'):format(mark.lnum + 1, line:sub(mark.col + 1, mark.end_col))
    end, vim.diagnostic.get(0))
    return table.concat(marks, ' ') == expected
  end)
end

local function acts(selecting, words)
  chooses(words)
  keys(selecting .. 'gra')
  expect('offered ' .. words, function()
    return not vim.list_contains(choices, words)
  end)
  keys('<Esc>')
end

local function drafts(selecting, text)
  acts(selecting, 'remember')
  expect('opened a draft', function()
    return vim.fn.expand('%:t') == 'learning.txt'
  end)
  keys('i' .. text .. '<Esc>')
end
