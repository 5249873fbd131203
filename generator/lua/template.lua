-- The template engine.
--
--   % for i = 1, n do      a line that starts with % is Lua
--   sum += x[${i}];        ${...} is the value of a Lua expression
--   % end
--
-- A list gives one line an item. Further lines of a value take the indentation of the first, and
-- a line that holds only an empty value is dropped. An unknown name or a nil value is an error.
local host = require("host")

---Where a template's text starts, so that errors name the author's line.
---@param text string
---@return string chunk_name, integer lines_before
local function origin(text)
  for _, file in ipairs(host.files) do
    local at = file.text:find(text, 1, true)
    if at then
      return "@" .. file.path, select(2, file.text:sub(1, at - 1):gsub("\n", ""))
    end
  end
  return "=template", 0
end

---@param line string
---@return string? lua one line of it, or nil if a ${ is not closed
local function translate(line)
  local statement = line:match("^%s*%%(.*)")
  if statement then
    return statement
  end
  if line:gsub("%$%b{}", ""):find("${", 1, true) then
    return nil
  end
  local indent, rest = line:match("^(%s*)(.*)")
  local pieces, from = { ("%q"):format(indent) }, 1
  for start, braces, stop in rest:gmatch("()%$(%b{})()") do
    pieces[#pieces + 1] = ("%q, _text(%s)"):format(rest:sub(from, start - 1), braces:sub(2, -2))
    from = stop
  end
  pieces[#pieces + 1] = ("%q"):format(rest:sub(from))
  return ("_line(%s, %s);"):format(rest == "", table.concat(pieces, ", "))
end

---@param value any
---@return string
local function to_text(value)
  local list = type(value) == "table" and value or { value }
  for i = 1, list == value and #list or 1 do
    local kind = type(list[i])
    if kind ~= "string" and kind ~= "number" then
      error("a template cannot print a " .. kind, 2)
    end
  end
  return table.concat(list, "\n")
end

---@param scopes table[] searched in order, before Lua's globals
---@return table
local function environment(scopes)
  return setmetatable({}, {
    __index = function(_, name)
      for _, scope in ipairs(scopes) do
        if scope[name] ~= nil then
          return scope[name]
        end
      end
      return _G[name] or error("the template has no value named " .. name, 2)
    end,
  })
end

---@param text string
---@return fun(...: table): string render takes the tables that hold the template's names
return function(text)
  local chunk ---@type function?

  ---@return function
  local function compile()
    local name, lines_before = origin(text)
    local lines = {} ---@type string[]
    for line in (text:gsub("\n$", "") .. "\n"):gmatch("([^\n]*)\n") do
      lines[#lines + 1] = translate(line)
        or error(("%s:%d: a ${ is not closed on its line"):format(name:sub(2), lines_before + #lines + 1), 0)
    end
    local code = ("\n"):rep(lines_before) .. table.concat(lines, "\n")
    local compiled, message = load("local _ENV, _line, _text = ...;" .. code, name)
    return compiled or error(message, 0)
  end

  return function(...)
    local lines = {} ---@type string[]
    local function add_line(is_blank, indent, ...)
      local line = table.concat({ ... })
      if is_blank then
        lines[#lines + 1] = ""
      elseif line ~= "" then
        lines[#lines + 1] = indent .. (indent == "" and line or line:gsub("\n%f[^\n]", "\n" .. indent))
      end
    end
    chunk = chunk or compile()
    chunk(environment({ ... }), add_line, to_text)
    return table.concat(lines, "\n")
  end
end
