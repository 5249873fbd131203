---@meta host
-- What host.c provides.

---@class HostModule
---@field refuse fun(message: string): any raises an error that counts as the user's bad input
---@field line_in fun(file: string, level: integer): integer? where that level of the call stack is
---@field limit fun(file?: string) starts the limits on the time and memory of a file, or ends them
---@field files { module: string, path: string, text: string }[] the embedded files, sorted by path

---@type HostModule
local host = ...

return host
