-- From requests to source files: kernel, then schedule, then interface.
local code = require("code")
local continuous = require("kernels.pieces.continuous")
local element_module = require("element")
local host = require("host")
local interface = require("interface")
local knobs = require("knobs")
local sandbox = require("sandbox")

local driver = {}

---@alias Source { name: string, text: string }

---As kerf_request.
---@class Request
---@field kernel string
---@field element string
---@field precision string
---@field order integer
---@field knobs string[]
---@field physics_path? string
---@field physics_text? string
---@field family? boolean
---@field matrices? boolean
---@field entry? KernelEntry in place of the name

---One of the list that a file in templates/kernels returns.
---@class KernelEntry
---@field name string
---@field purpose string
---@field build fun(element: Element, options: table): Kernel
---@field knobs? fun(element: Element): Knob[] its own, whose values are the options
---@field shape? "continuous"|"any" of its cells, if they are not discontinuous
---@field plain? boolean it has no cells to scatter from
---@field family? KernelEntry[] all that come from its physics
---@field companion? boolean it is left out of lists
---@field assembles? boolean it comes with its family only if matrices are asked for
---@field is_idle? fun(element: Element): boolean then it does not come with its family
---@field second? { purpose: string, build: fun(element: Element): Kernel } follows it, unless the element is factored
---@field derive? fun(name: string): KernelEntry? an unlisted relative of that name
---@field path? string

---Between the passes and the finish: the sums go to the points, through `at`, and back. The matrices are a line's.
---@alias Weighing { forward: Matrix, at: (fun(point: Point, sums: Value[][]): Value[][]), backward: Matrix }

---A kernel over discontinuous cells has passes, one over continuous cells a frame with its sweeps or
---dense matrices, and one over plain arrays `each`.
---@class Kernel
---@field slots Slot[]
---@field passes? Pass[]
---@field channels? integer fields that go through the same matrices: 1 or 2
---@field finish? fun(point: Point, sums: Value[][]) at each node, with the products by channel
---@field over? "points" what the sums are at, if not the nodes
---@field weighing? Weighing of a factored element
---@field frame? Frame
---@field dense? Dense
---@field loose? Loose
---@field fields? Field[]
---@field matrix? ElementMatrix which it makes of the factors that its dense frame stores
---@field nodes? integer of that matrix
---@field sweeps? Sweep[]
---@field basis? Basis of the sweeps, as are the next two
---@field extents? Extents
---@field buffers? integer
---@field geometry? string where it comes from, as its knob says
---@field components? integer
---@field copies? integer
---@field complex? boolean
---@field linear? boolean
---@field fixed_points? boolean its other orders have the same, and share its cells' order
---@field parameter_count? integer
---@field each? fun(item: Item)
---@field block? boolean `each` takes an Entry of many vectors, in place of an Item
---@field wide? boolean and computes it in fp64
---@field peak? boolean it is the schedule's own measure of the arithmetic units

---What a file in templates/targets gives. CPUs have the vector fields, and GPUs those from `api` on.
---@class Target
---@field extension string
---@field flags string
---@field includes string
---@field constant string how to declare a table that kernels read
---@field restrict string
---@field schedules string[] for kernels over cells; the default is first
---@field vector_bytes? integer
---@field vector_registers? integer
---@field parallel_for? fun(condition: string): string
---@field api? string the prefix of the vendor's runtime functions
---@field processor_count? string the attribute that counts multiprocessors
---@field wave_width? integer threads that run in step
---@field shared_bytes? integer that a block may use
---@field unasked_shared_bytes? integer that it may use without setting an attribute
---@field small_cache? boolean the first level holds too little of the matrices, so stage them
---@field occupancy_bound? fun(threads: integer, blocks: integer): integer the second of __launch_bounds__
---@field resident_waves? integer that a multiprocessor holds, on a card with matrix cores
---@field matrix_instruction? string defines multiply
---@field registers? integer of a multiprocessor
---@field fetch_line? string defines fetch_line
---@field matrix_shape? MatrixShape
---@field streaming? string defines load_once, store_once and prefetch

---How a wave feeds `multiply`, which adds the products of both halves to the sums of one panel.
---@class MatrixShape
---@field cells integer in each half; a panel has as many nodes, and a wave four times as many lanes
---@field cell string a lane's, in C
---@field node string its place in a group of four
---@field entry fun(lane: integer): integer, integer the node of the panel, and of the group, whose entry it gives

---@class Schedule
---@field knobs fun(config: Configuration): Knob[]
---@field emit fun(config: Configuration): Plan it also fills config.layouts

---@class Plan
---@field text string defines config.launcher
---@field width integer
---@field useful_flops integer
---@field executed_flops integer
---@field bytes? integer by default, those of the slots with layouts
---@field scatters? boolean into the nodes that cells share
---@field threads? integer
---@field shared_bytes? integer

---@class Configuration
---@field entry KernelEntry
---@field kernel Kernel
---@field element Element
---@field order integer
---@field precision string
---@field single boolean
---@field real_bytes integer
---@field target Target
---@field prefix string of the file names and C symbols
---@field layouts table<string, Layout> by slot
---@field knobs table<string, any>
---@field knob_summary string
---@field knob_states KnobState[]
---@field schedule Schedule
---@field parameters string the slots, as a C function's
---@field arguments string their names
---@field launcher string the launcher's signature
---@field plan Plan

---@return KernelEntry[]
local function all_kernels()
  local entries = {}
  for _, file in ipairs(host.files) do
    for _, entry in ipairs(file.module:match("^kernels%.[^.]+$") and require(file.module) or {}) do
      entry.path = file.path
      entries[#entries + 1] = entry
    end
  end
  return entries
end

---@param path string
---@param text string
---@return KernelEntry[]
local function kernels_of_file(path, text)
  local file = path:match("[^/]*$")
  local name = #file <= 64 and file:match("^(%a[%w_]*)%.lua$")
    or host.refuse(path .. ": a physics file names its kernels, so use a letter, up to 59 more letters, "
      .. "digits and _, and then .lua")
  for _, own in ipairs({ { name = "kerf" }, table.unpack(all_kernels()) }) do
    if own.name == name then
      host.refuse(('%s: a physics file names its kernels, and "%s" is one of kerf\'s own names; rename it'):format(
        path, name))
    end
  end
  local entries = continuous(name, "the physics of " .. file, path, sandbox.load(path, text))
  for _, entry in ipairs(entries) do
    entry.path = file
  end
  return entries
end

-- The kernels of each physics file, by its path and text, since they share its derivatives.
local loaded = {} ---@type table<string, KernelEntry[]>

---@param request Request
---@return KernelEntry
local function find_kernel(request)
  local name, names, text = request.kernel, {}, request.physics_text
  local key = text and assert(request.physics_path) .. "\n" .. text or ""
  if text and not loaded[key] then
    loaded[key] = kernels_of_file(assert(request.physics_path), text)
  end
  local entries = loaded[key]
  for _, entry in ipairs(entries or all_kernels()) do
    if entry.name == name then
      return entry
    end
    local derived = entry.derive and entry.derive(name)
    if derived then
      derived.path = entry.path
      return derived
    end
    names[#names + 1] = not entry.companion and entry.name or nil
  end
  return host.refuse(('no kernel "%s"; there are %s'):format(name, table.concat(names, ", ")))
end

---@param config Configuration
---@return integer
local function compulsory_bytes(config)
  local bytes = 0
  for _, slot in ipairs(config.kernel.slots) do
    local layout = not slot.linked and config.layouts[slot.name]
    bytes = bytes + (layout and layout.nodes * layout.components * code.scalar_bytes(config, slot) or 0)
  end
  return bytes
end

---@param config Configuration
---@param given table<string, string>
---@param own Knob[] the kernel's
local function choose_schedule(config, given, own)
  local kernel = config.kernel
  local by_axes = config.element.factored and config.target.api and { "axes" }
  local way = kernel.matrix and "matrix_" or kernel.sweeps and "line_" or kernel.loose and "point_" or "dense_"
  local names = kernel.passes and (by_axes or config.target.schedules)
    or kernel.frame and { way .. (config.target.api and "threads" or "lanes") }
    or { kernel.peak and "peak" or kernel.block and "block" or "stream" }
  local choice = { name = "schedule", values = names, default = names[1] }
  local name = tostring(knobs.choose(choice, given.schedule))
  config.schedule = require("schedules." .. name)
  local declared, own_count = config.schedule.knobs(config), #own
  local all = table.move(declared, 1, #declared, own_count + 1, own)
  config.knobs, config.knob_summary = knobs.resolve(all, given, name)
  config.knob_states = { knobs.state(choice, given, false) }
  for i, knob in ipairs(all) do
    config.knob_states[i + 1] = knobs.state(knob, given, i <= own_count)
  end
end

---@param target Target
---@param request Request
---@param elements table<string, Element> those made so far
---@return Configuration with no layouts or plan yet
local function declare(target, request, elements)
  local entry, single = request.entry or find_kernel(request), request.precision == "f32"
  if not single and request.precision ~= "f64" then
    host.refuse(('no precision "%s"; use f64 or f32'):format(request.precision))
  end
  local shape = ("%s_p%d"):format(request.element, request.order)
  local facts = element_module.shapes[request.element]
  if entry.shape == "continuous"
    and (not facts or facts.dimension < 2 or facts.name == "prism" or facts.name == "pyramid") then
    host.refuse(('%s on "%s" is not supported yet; use --element hex, tet, quad or tri'):format(entry.name,
      request.element))
  elseif not entry.shape and request.element == "line" then
    host.refuse('there is no element "line"; use tri, quad, tet, hex, prism or pyramid')
  elseif not entry.shape then
    elements[shape] = elements[shape] or element_module.create(request.element, request.order)
    elements[shape].order, elements[shape].shape = request.order, facts
  end
  local element = not entry.shape and elements[shape] or { order = request.order, shape = facts } ---@type any
  local given, own = knobs.parse(request.knobs), entry.knobs and entry.knobs(element) or {}
  local options = { single = single } ---@type table<string, any>
  for _, knob in ipairs(own) do
    options[knob.name] = knobs.choose(knob, given[knob.name])
  end
  local config = { ---@type any
    entry = entry, kernel = entry.build(element, options), element = element,
    order = request.order, precision = request.precision, single = single,
    real_bytes = single and 4 or 8, target = target, layouts = {},
    prefix = ("kerf_%s_%s_%s"):format(entry.name, shape, request.precision),
  }
  interface.declare(config)
  choose_schedule(config, given, own)
  return config
end

---@param target Target
---@param request Request
---@param elements table<string, Element> those made so far
---@return Configuration
local function configure(target, request, elements)
  local config = declare(target, request, elements)
  config.plan = config.schedule.emit(config)
  config.plan.bytes = config.plan.bytes or compulsory_bytes(config)
  return config
end

---A companion takes those of the kernel's knobs that they must agree on. A nonlinear physics spends its time in the
---derivative, which so takes the knobs for speed too.
---@param request Request
---@param entry KernelEntry
---@param first Configuration
---@return Request
local function companion_request(request, entry, first)
  local made, shared = { kernel = entry.name, knobs = {} }, { degree = entry.knobs ~= nil }
  shared.scatter = not entry.assembles
  shared.inside = shared.scatter and not entry.name:find("_boundary", #request.kernel, true)
  for _, name in ipairs({ "cells", "registers", "workers", "prefetch" }) do
    shared[name] = not first.kernel.linear and entry.name == first.entry.name .. "_jacobian"
  end
  for _, setting in ipairs(entry.plain and {} or request.knobs) do
    made.knobs[#made.knobs + 1] = shared[setting:match("^[^=]*")] and setting or nil
  end
  return setmetatable(made, { __index = request }) --[[@as Request]]
end

---It shares buffers with the first, and so takes the knobs that shape their layout.
---@param request Request
---@param first Configuration
---@return Request
local function second_request(request, first)
  local entry = { name = first.entry.name .. "_second", path = first.entry.path }
  setmetatable(entry, { __index = first.entry.second })
  local made = { entry = entry, knobs = { "schedule=" .. first.knobs.schedule } }
  made.knobs[2] = first.knobs.width and "width=" .. first.knobs.width
  return setmetatable(made, { __index = request }) --[[@as Request]]
end

---@param machine { name: string, family: string, architecture: string }
---@param requests Request[]
---@return { name: string, flags: string, sources: Source[], table: Source, threads: integer, shared_bytes: integer }
function driver.generate(machine, requests)
  local target = require("targets." .. machine.family)(machine.architecture)
  local configs, sources, elements = {}, {}, {}
  for _, request in ipairs(requests) do
    local own = configure(target, request, elements)
    configs[#configs + 1] = own
    if own.entry.second and not own.element.factored then
      configs[#configs + 1] = configure(target, second_request(request, own), elements)
    end
    for _, entry in ipairs(request.family and own.entry.family or {}) do
      local is_wanted = entry.companion and (request.matrices or not entry.assembles)
        and not (entry.is_idle and entry.is_idle(own.element))
      configs[#configs + 1] = is_wanted and configure(target, companion_request(request, entry, own), elements) or nil
    end
  end
  for i, config in ipairs(configs) do
    sources[2 * i - 1], sources[2 * i] = interface.files(config)
  end
  return {
    name = configs[1].prefix:sub(#"kerf_" + 1),
    flags = target.flags,
    sources = sources,
    table = interface.descriptors(configs, machine.name),
    threads = configs[1].plan.threads or 0,
    shared_bytes = configs[1].plan.shared_bytes or 0,
  }
end

---@param machine { name: string, family: string, architecture: string }
---@param request Request
---@return { knobs: KnobState[], register_limit: integer, shared_limit: integer }
function driver.knobs(machine, request)
  local target = require("targets." .. machine.family)(machine.architecture)
  return {
    knobs = declare(target, request, {}).knob_states,
    register_limit = target.registers or 0,
    shared_limit = target.shared_bytes or 0,
  }
end

---@param path string
---@param text string
---@return string
function driver.evaluate(path, text)
  local result = sandbox.load(path, text)
  return type(result) == "string" and result or host.refuse(path .. " must return text")
end

---@return string
function driver.list()
  local lines = {}
  for _, entry in ipairs(all_kernels()) do
    lines[#lines + 1] = not entry.companion and ("%-27s %s\n"):format(entry.name, entry.purpose) or nil
  end
  return table.concat(lines)
end

return driver
