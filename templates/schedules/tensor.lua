-- Matrix cores in double precision. A wave takes a tile, whose cells are the rows of the product,
-- so operands go from memory to the instruction through registers alone, with no barrier.
-- In single precision only the products and their sums are double, which halves the bytes.
-- `split` waves may share a tile, each keeping the sums of a part of its nodes.
local FragmentPoint = require("schedules.pieces.fragment_point")
local Scope = require("schedules.pieces.scope")
local cells = require("schedules.pieces.cells")
local code = require("code")
local defaults = require("schedules.pieces.tensor_defaults")
local gpu = require("schedules.pieces.gpu")
local host = require("host")
local template = require("template")

local source = template [=[
enum { WIDTH = ${width}, WAVES = ${knobs.waves}, SPLIT = ${knobs.split} };
/* Nodes go in by groups of 4, and come out by panels of DEPTH groups, of which a wave keeps SHARE. */
enum { GROUPS = ${groups}, FACE_GROUPS = ${face_groups}, PANELS = ${panels}, SHARE = ${share} };
enum { DEPTH = ${depth}, LANES = ${target.wave_width} };
typedef ${single and "float2" or "double2"} pair;

% if kernel.finish then
${target.matrix_instruction}

% end
${target.streaming}
% if views then

/* A view is ${#element.faces[1]} * face + twist + 1: the offsets of its nodes, and its edges or corners. */
${views}
${edges}
% end
% if kernel.finish then

/* [pass][group][matrix][panel][lane] */
${matrices}
% end

static __global__ void __launch_bounds__(LANES * WAVES, ${target.occupancy_bound(threads, knobs.blocks)})
${prefix}(${parameters}, int64_t first, int64_t last) {
  extern __shared__ __align__(16) unsigned char kerf_shared[];
  % if staged_count > 0 then
  double *const staged = (double *)kerf_shared;
  for (int i = 2 * threadIdx.x; i < ${staged_count}; i += 2 * LANES * WAVES)
    *(double2 *)(staged + i) = *(const double2 *)(matrices + ${staged_start} + i);
  % end
  % if views then
  const auto view_nodes = (int16_t(*)[4 * FACE_GROUPS])(kerf_shared + ${8 * staged_count});
  [[maybe_unused]] const auto view_corners = (int16_t(*)[4])(view_nodes + ${#element.faces * #element.faces[1] + 1});
  for (int i = threadIdx.x; i < ${view_count}; i += LANES * WAVES)
    ((int16_t *)view_nodes)[i] = views[i];
  % end
  __syncthreads();

  const int lane = threadIdx.x % LANES, wave = threadIdx.x / LANES;
  const int g = ${target.matrix_shape.cell}, t = ${target.matrix_shape.node};
  const int part = wave % SPLIT, first_panel = part * SHARE;
  const int64_t stride = (int64_t)gridDim.x * (WAVES / SPLIT);
  for (int64_t tile = first + blockIdx.x * (WAVES / SPLIT) + wave / SPLIT; tile < last; tile += stride) {
    ${pointers}
    % if kernel.finish then
    double sums[SHARE][${sum_count}][2 * DEPTH] = {};
    % end
    % for i, pass in ipairs(kernel.passes) do
    ${fetches[i]}

    ${kernel.finish and "" or "if (first_panel == 0) "}{ /* ${pass.face and "Face " .. pass.face or "The volume"}. */
      ${loops[i].before}
      % for _, run in ipairs(runs[i]) do
      #pragma unroll ${pass.face and knobs.face_unroll or knobs.unroll}
      for (int k = ${run.from}; k < ${run.to}; k++) {
        ${pass.face and "[[maybe_unused]] const int j = 4 * k + t;" or ""}
        ${loops[i].body}
        ${run.multiplication}
      }
      % end
    }
    % end
    % if kernel.finish then
    ${fetches[#loops]}

    ${loops[#loops].before}
    #pragma unroll
    for (int i = 0; i < DEPTH * SHARE; i++) {
      const int k = DEPTH * first_panel + i;
      if (i < ${groups - depth * share * (knobs.split - 1)} || k < GROUPS) {
        ${loops[#loops].body}
      }
    }
    ${loops[#loops].after}
    % end
  }
}

${launch}
]=]

local multiplication = template [[
% for p, product in ipairs(pass.products) do
#pragma unroll
for (int n = 0; n < SHARE; n++)
  if (n < ${sure_panels} || first_panel + n < PANELS) {
    const int panel = (k * ${#pass.products} + ${p - 1}) * PANELS + first_panel + n;
    const double entry = ${array}[${start} + panel * LANES + lane];
    % for _, term in ipairs(product.terms) do
    % local x = "x" .. term.operand - 1
    multiply(sums[n][${term.sum - 1}], ${x}_0, ${x}_1, ${term.sign < 0 and "-" or ""}entry);
    % end
  }
% end
]]

---@param count integer
---@param size integer
---@return integer
local function parts(count, size)
  return code.round_up(count, size) // size
end

---@param config Configuration
---@return integer
local function panel_count(config)
  return parts(cells.points(config), config.target.matrix_shape.cells)
end

---@param config Configuration
---@return number[] entries, integer[] starts of each pass, and then their count
local function pack(config)
  local entries, starts, shape = {}, { 0 }, assert(config.target.matrix_shape)
  for i, pass in ipairs(config.kernel.passes) do
    for group = 0, parts(cells.points(config, pass), 4) - 1 do
      for _, product in ipairs(pass.products) do
        for place = 0, 4 * shape.cells * panel_count(config) - 1 do
          local node, t = shape.entry(place % (4 * shape.cells))
          local row = product.matrix[place // (4 * shape.cells) * shape.cells + node + 1]
          entries[#entries + 1] = row and row[4 * group + t + 1] or 0
        end
      end
    end
    starts[i + 1] = #entries
  end
  return entries, starts
end

---@param config Configuration
---@param pass? Pass
---@param visit fun(point: Point, half: integer) half is 0 if the point has both
---@return Loop
local function trace_loop(config, pass, visit)
  local scope, channels = Scope.new("real", config.single), config.kernel.channels
  local rows = config.target.matrix_shape.cells
  for half = 0, 2 - channels do
    visit(FragmentPoint:derive({
      config = config, scope = scope, face = pass and pass.face, stored = {},
      stride = 2 * rows // channels, shift = rows * half, suffix = half == 0 and "" or "b",
    }), half)
  end
  return scope:close()
end

---@param config Configuration
---@return Loop[]
local function trace(config)
  local loops = {}
  for i, pass in ipairs(config.kernel.passes) do
    loops[i] = trace_loop(config, pass, function(point, half)
      cells.evaluate(point, pass, function(channel, operand)
        return ("const double x%d_%d"):format(operand, channel + half)
      end)
    end)
  end
  if config.kernel.finish then
    loops[#loops + 1] = trace_loop(config, nil, function(point, half)
      cells.finish(point, function(channel, i)
        return ("(real)sums[i / DEPTH][%d][%d * DEPTH + i %% DEPTH]"):format(i, channel + half)
      end)
    end)
  end
  return loops
end

---@param config Configuration
---@return integer[] entries view_nodes, then view_corners with a spare column
local function view_table(config)
  local layout, entries = cells.linked_layout(config), {}
  if layout then
    local columns = code.round_up(cells.face_nodes(config), 4)
    local nodes, corners = cells.views(config, layout, columns)
    for _, row in ipairs(nodes) do
      table.move(row, 1, columns, #entries + 1, entries)
    end
    for _, row in ipairs(corners) do
      table.move({ row[1], row[2], row[3], 0 }, 1, 4, #entries + 1, entries)
    end
  end
  return entries
end

---Asks the last cache for what the finish reads, and for what the wave's next tile starts with.
---@param config Configuration
---@param count integer of loops
---@return string[][] statements to go before each loop
local function prefetches(config, count)
  local fetches = code.range(count, function() return {} end)
  for _, slot in ipairs(config.kernel.slots) do
    local layout = config.layouts[slot.name]
    local lead = slot.once and config.knobs.fetch_base or config.knobs.fetch_next
    if layout and slot.access == "read" and lead > 0 and not slot.linked then
      local size = layout.tile_size
      table.insert(fetches[math.max(1, count + 1 - lead)], (slot.once
        and "if (part == 0) prefetch(%s + tile * %d, %d, lane);"
        or "if (part == 0 && tile + stride < last) prefetch(%s + (tile + stride) * %d, %d, lane);"
      ):format(slot.name, size, size * code.scalar_bytes(config, slot)))
    end
  end
  return fetches
end

---@param config Configuration
---@param pass Pass
---@return integer entries that multiply a group of four nodes
local function group_size(config, pass)
  return #pass.products * panel_count(config) * 4 * config.target.matrix_shape.cells
end

---Stages the last passes' matrices, as many as fit in the room that the knob allows. If none fits
---and the cache cannot stand in, it stages the last groups of the last pass.
---@param config Configuration
---@param starts integer[]
---@return integer start of the staged entries
local function staged_start(config, starts)
  local first = #starts
  while first > 1 and 8 * (starts[#starts] - starts[first - 1]) <= 1024 * config.knobs.staged_kb do
    first = first - 1
  end
  if first == #starts and first > 1 and config.target.small_cache then
    local size = group_size(config, config.kernel.passes[first - 1])
    return starts[first] - 1024 * config.knobs.staged_kb // (8 * size) * size
  end
  return starts[first]
end

---@type Schedule
return {
  knobs = function(config)
    local split, waves, blocks, unroll, face_unroll, fetch_base, fetch_next, staged = table.unpack(defaults(config))
    local room, lead = config.target.shared_bytes // 1024 - 4, config.target.fetch_line and 6 or 0
    return {
      { name = "split", from = 1, to = panel_count(config), default = split },
      { name = "waves", from = 1, to = 32, default = waves },
      { name = "blocks", from = 1, to = 8, default = blocks },
      { name = "unroll", from = 1, to = 42, default = unroll },
      { name = "face_unroll", from = 1, to = 12, default = face_unroll },
      { name = "staged_kb", from = 0, to = room, default = math.min(room, staged or 128) },
      { name = "fetch_base", from = 0, to = lead, default = fetch_base },
      { name = "fetch_next", from = 0, to = lead, default = fetch_next },
    }
  end,

  emit = function(config)
    local knobs, nodes, rows = config.knobs, cells.points(config), config.target.matrix_shape.cells
    local width = 2 * rows // config.kernel.channels
    if knobs.waves % knobs.split ~= 0 then
      host.refuse(("waves=%d must be a multiple of split=%d"):format(knobs.waves, knobs.split))
    end
    if knobs.waves * knobs.blocks > config.target.resident_waves then
      host.refuse(("waves=%d and blocks=%d put %d waves on a multiprocessor, and the limit is %d"):format(
        knobs.waves, knobs.blocks, knobs.waves * knobs.blocks, config.target.resident_waves))
    end
    cells.lay_out(config, width, 4 * knobs.split, function(slot, count)
      return FragmentPoint.layout(config, slot, count)
    end)
    local loops, views, entries, starts = trace(config), view_table(config), pack(config)
    local panels, start = panel_count(config), staged_start(config, starts)
    local share, face_nodes = parts(panels, knobs.split), cells.face_nodes(config)
    -- A partly staged pass takes two loops: in one, the compiler would merge both loads into a flat one.
    local runs = {}
    for i, pass in ipairs(config.kernel.passes) do
      local groups = parts(cells.points(config, pass), 4)
      runs[i] = { { from = 0, to = groups, is_staged = starts[i] >= start } }
      if starts[i] < start and start < starts[i + 1] then
        local cut = (start - starts[i]) // group_size(config, pass)
        runs[i] = { { from = 0, to = cut, is_staged = false }, { from = cut, to = groups, is_staged = true } }
      end
      for _, run in ipairs(runs[i]) do
        run.multiplication = multiplication({
          pass = pass, sure_panels = panels - share * (knobs.split - 1),
          array = run.is_staged and "staged" or "matrices", start = starts[i] - (run.is_staged and start or 0),
        })
      end
    end

    local plan = { width = width, threads = config.target.wave_width * knobs.waves, resident = knobs.blocks }
    plan.per_block, plan.shared_bytes = knobs.waves // knobs.split, 8 * (#entries - start) + 2 * #views
    local products, pointwise = cells.flops(config, loops, nodes)
    plan.useful_flops = products + pointwise * rows // width
    products, pointwise = cells.flops(config, loops, rows * panels, function(points)
      return code.round_up(points, 4)
    end)
    plan.executed_flops = products + pointwise * rows // width
    plan.text = source({
      threads = plan.threads, width = width, groups = parts(nodes, 4),
      panels = panels, share = share,
      face_groups = parts(face_nodes, 4), depth = rows // 4, sum_count = cells.SUMS, loops = loops,
      views = #views > 0 and code.numbers(config.target.constant .. " int16_t views", views),
      matrices = code.numbers(config.target.constant .. " __align__(16) double matrices", entries, false),
      edges = not cells.has_corners(config) and #views > 0 and cells.edge_table(config) or {},
      view_count = #views, staged_start = start, staged_count = #entries - start,
      runs = runs, fetches = prefetches(config, #loops),
      pointers = cells.tile_pointers(config, code.scalar, function(slot)
        return (" + g * %d"):format(config.layouts[slot.name].lane_stride)
      end),
      launch = gpu.launcher(config, plan),
    }, config)
    return plan
  end,
}
