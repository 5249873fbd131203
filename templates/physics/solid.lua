-- The terms of a solid's weak form, on the undeformed body. Each function makes a physics from what a case gives.
-- All lengths are in metres.
local coupled = include("coupled")
local material = include("material")

local solid = {}

-- Every term's parameters, in the order of solid_parameter. A material's constants follow them.
local PARAMETERS = {
  "time", "step", "factor", "unit", "commit", "cycle", "inertia", "density", "value1", "value2", "value3",
  "centre1", "centre2", "centre3", "axis1", "axis2", "axis3", "radius", "stiffness", "friction", "speed", "modulus",
  "scale", "bulk", "shear", "coupling1", "coupling2", "coupling3",
}

---@class SolidTerm
---@field points integer
---@field law? table as from material.read
---@field length? integer of its lists
---@field keep? string
---@field dynamic? boolean
---@field lower? integer of a second field's order, if the case has one
---@field coupling? string the function of coupled.lua that gives its equation here
---@field packet? integer it is on material points, and the displacement is that of one step
---@field load? table a traced function for each component that has one; the parameter `value` is added
---@field follows? boolean
---@field shape? "platen"|"cylinder"|"sphere"|"wall"
---@field nitsche? boolean
---@field friction? "coulomb"|"threlfall"

---@param entry fun(d: integer): Value
---@return Value[]
local function vector(entry)
  return { entry(1), entry(2), entry(3) }
end

---@param at table
---@param name string
---@return Value[]
local function vector_parameter(at, name)
  return vector(function(d) return at[name .. d] end)
end

---@param given SolidTerm
---@param at table
---@return Value[]
local function load_at(given, at)
  return vector(function(d)
    local own, scale = given.load[d], 1 / at.unit
    return at["value" .. d] + (own and at.factor * own(at.x[1] * scale, at.x[2] * scale, at.x[3] * scale, { at.time })
      or 0)
  end)
end

---The same value. Its derivative is left out of multigrid's cycle, which must be symmetric.
---@param at table
---@param value Value
---@return any
local function one_sided(at, value)
  return frozen(value) + (1 - at.cycle) * (value - frozen(value))
end

---@param given SolidTerm
---@return integer values of the material, then of a coupling, and then a material point's displacement gradient
local function history_count(given)
  return given.law.history_count + (coupled.REMEMBERS[given.coupling or ""] or 0) + (given.packet and 9 or 0)
end

---@param given SolidTerm
---@param at table
---@return Response
local function respond(given, at)
  local law, count, history = assert(given.law), 0, history_count(given) > 0 and at.history or {}
  local constants = material.constants(law, given.length, function()
    count = count + 1
    return at["constant" .. count]
  end)
  local gradient = tensor(at.gradient)
  local point = { law = law, constants = constants, at = at, gradient = gradient, H = gradient } ---@type any
  local increment
  if given.packet then
    local earlier = tensor(function(i, j) return history[#history - 12 + 3 * i + j] end)
    point.H, increment = gradient + earlier + gradient * earlier, { gradient = gradient, before = identity + earlier }
  end
  function point.respond()
    return material.respond(law, point.H, constants, history, at.step, increment)
  end
  point.remembered = history[law.history_count + 1]
  local response = given.coupling and coupled[given.coupling](point) or point.respond()
  for k = 0, given.packet and 8 or -1 do
    table.insert(response.history, point.H[k // 3 + 1][k % 3 + 1])
  end
  response.H = point.H
  return response
end

---@param given SolidTerm
---@param part "volume"|"boundary"
---@param history integer
---@param term fun(at: table): table
---@return table physics whose history changes only when `commit` is set
local function physics(given, part, history, term)
  local names = { table.unpack(PARAMETERS) }
  if given.law then
    material.constants(given.law, given.length, function()
      table.insert(names, "constant" .. #names + 1 - #PARAMETERS)
      return 0
    end)
  end
  return {
    components = not given.lower and 3 or nil, fields = given.lower and { { components = 3 }, { lower = given.lower } },
    parameters = names, points = given.points, history = history, keep = given.keep,
    basis = given.packet and "boxes", packet = given.packet,
    symmetric = part == "volume" and given.law ~= nil and given.law.symmetric,
    [part] = function(at)
      local result = term(at)
      for i, value in ipairs(result.history or {}) do
        result.history[i] = select(at.commit, value, at.history[i])
      end
      if given.lower then
        result.value[4] = result.value[4] or 0
      end
      if given.lower and result.gradient then
        result.gradient[4] = result.gradient[4] or { 0, 0, 0 }
      end
      return result
    end,
  }
end

---Its outputs are Cauchy's stress, the energy, and the history that is no tensor. With damage or on material
---points, the crack's energy, the displacement and the second field follow. An inverted point makes the result not
---a number. Inertia is in the derivative alone.
---@param given SolidTerm
---@return table
function solid.body(given)
  local law = given.law --[[@as table]]
  return physics(given, "volume", history_count(given), function(at)
    local response, F = respond(given, at), identity + tensor(at.gradient)
    local stress, cauchy, outputs = tensor(response.stress), response.stress, {}
    if not law.small_strain then
      local J = determinant(identity + response.H)
      cauchy, stress[1][1] = stress * transpose(F) / J, stress[1][1] + frozen(select(J, 0, (J - 1) ^ 0.5))
    end
    for k, pair in ipairs(material.PAIRS) do
      outputs[k] = cauchy[pair[1]][pair[2]]
    end
    table.insert(outputs, response.energy)
    for i = 1, #law.history do
      table.insert(outputs, response.history[i])
    end
    for _, extra in ipairs((given.packet or coupled.DAMAGES[given.coupling or ""])
      and { response.fracture or 0, at.u[1], at.u[2], at.u[3], at.scale * (at.u[4] or 0) } or {}) do
      table.insert(outputs, extra)
    end
    local force = given.load and load_at(given, at) or { 0, 0, 0 }
    local value = vector(function(d)
      return (given.dynamic and at.inertia * at.density * (at.u[d] - frozen(at.u[d])) or 0) - force[d]
    end)
    value[4], stress[4] = response.source, response.flux
    return {
      value = value, gradient = stress, history = response.history, outputs = outputs,
      shift = response.shift and { 0, 0, 0, response.shift },
    }
  end)
end

---What fills the background of material points, so that no node is loose. It resists only the step's own strain,
---and its output is that energy.
---@param given SolidTerm
---@return table
function solid.void(given)
  return physics(given, "volume", 0, function(at)
    local strain = (tensor(at.gradient) + transpose(tensor(at.gradient))) / 2
    local stress, value = at.stiffness * strain, { 0, 0, 0 }
    if given.lower then
      value[4], stress[4] = at.coupling1 * at.u[4], vector(function(d) return at.coupling2 * at.gradient[4][d] end)
    end
    return { value = value, gradient = stress, outputs = { at.stiffness / 2 * dot(strain, strain) } }
  end)
end

---@param given SolidTerm
---@return table
function solid.mass(given)
  return physics(given, "volume", 0, function(at)
    return { value = vector(function(d) return at.density * at.u[d] end) }
  end)
end

---@param at table
---@param traction Value[] for each undeformed area
---@param pressure Value
---@param history? Value[]
---@return table result whose outputs are the traction, the displacement and the pressure
local function pulled(at, traction, pressure, history)
  return {
    value = vector(function(d) return -traction[d] end), history = history,
    outputs = { traction[1], traction[2], traction[3], at.u[1], at.u[2], at.u[3], pressure },
  }
end

---@param given SolidTerm
---@return table
function solid.traction(given)
  return physics(given, "boundary", 0, function(at) return pulled(at, load_at(given, at), 0) end)
end

---It may follow the face, by Nanson's formula.
---@param given SolidTerm
---@return table
function solid.pressure(given)
  return physics(given, "boundary", 0, function(at)
    local pressure = load_at(given, at)[1]
    local area = given.follows and cofactor(identity + tensor(at.gradient)) * at.normal or at.normal
    return pulled(at, vector(function(d) return -pressure * one_sided(at, area[d]) end), pressure)
  end)
end

---@param given SolidTerm
---@param at table
---@return Value gap
---@return Value[] normal out of the obstacle
local function obstacle(given, at)
  if given.shape == "wall" then
    local inward = vector(function(d) return -at.normal[d] end)
    return load_at(given, at)[1] + dot({ table.unpack(at.u, 1, 3) }, inward), inward
  end
  local axis = vector_parameter(at, "axis")
  local arm = vector(function(d) return (at.x[d] - at["centre" .. d]) + (at.u[d] - at["value" .. d]) end)
  local along = dot(arm, axis)
  if given.shape == "platen" then
    return along, axis
  elseif given.shape == "cylinder" then
    arm = vector(function(d) return arm[d] - along * axis[d] end)
  end
  local distance = math.sqrt(dot(arm, arm))
  -- A turning normal has a negative stiffness, the pressure over the radius. Where the obstacle has just moved deep
  -- into the body, the pressure is far beyond any real one, so the derivative leaves that out.
  local deep = at.stiffness / at.depth * (at.radius - distance) - at.modulus
  return distance - at.radius, vector(function(d)
    return select(deep, frozen(arm[d] / distance), one_sided(at, arm[d] / distance))
  end)
end

---@param v Value[]
---@param normal Value[]
---@return Value[]
local function tangential(v, normal)
  return vector(function(d) return v[d] - dot(v, normal) * normal[d] end)
end

---@param trial Value[] the traction if the point sticks
---@param limit Value
---@return Value[]
local function coulomb(trial, limit)
  local size = math.sqrt(dot(trial, trial))
  return vector(function(d) return select(size - limit, limit * trial[d] / size, trial[d]) end)
end

---The force rises as 1 - exp(-3 x), and is Coulomb's from x = 1 on.
---@param x Value[] the velocity over the threshold
---@param limit Value
---@return Value[]
local function threlfall(x, limit)
  local size, full = math.sqrt(dot(x, x) + 1e-24), 1 - math.exp(-3)
  local rising = select(size - 1e-4, (1 - math.exp(-3 * size)) / size, 3 - 4.5 * size * (1 - size)) / full
  return vector(function(d) return -limit * x[d] * select(size - 1, 1 / size, rising) end)
end

---Against a rigid obstacle, or for a wall along the undeformed normal and in both senses. Nitsche's method adds the
---body's own traction to the penalty, so that it holds with no overlap. A point remembers its material's history,
---its place on the obstacle, and its friction.
---@param given SolidTerm
---@return table
function solid.contact(given)
  local own = given.nitsche and history_count(given) or 0
  return physics(given, "boundary", own + (given.friction and 6 or 0), function(at)
    local response = given.nitsche and respond(given, at) or { stress = 0 * identity, history = {} }
    local inner, stiffness, history = tensor(response.stress) * at.normal, at.stiffness / at.depth, response.history
    inner = vector(function(d) return one_sided(at, inner[d]) end)
    local gap, normal = obstacle(given, at)
    local pressure = dot(inner, normal) - stiffness * gap
    -- A point that only touches is held, so that a body may start by resting on its support.
    local touches = given.shape == "wall" and 1 or pressure + 1e-12 * at.stiffness
    local rubbing = { 0, 0, 0 }
    if given.friction then
      local place = vector(function(d) return at.u[d] - at["value" .. d] end)
      local slip = tangential(vector(function(d) return place[d] - at.history[own + d] end), normal)
      local limit = at.friction * math.max(one_sided(at, pressure), 0)
      local held = tangential(given.nitsche and inner or { table.unpack(at.history, own + 4) }, normal)
      rubbing = given.friction == "coulomb" and coulomb(vector(function(d) return held[d] - stiffness * slip[d] end),
        limit) or threlfall(vector(function(d) return slip[d] / (at.step * at.speed) end), limit)
      for d = 1, 3 do
        history[own + d] = place[d]
      end
      for d = 1, 3 do
        history[own + 3 + d] = select(touches, rubbing[d], 0)
      end
    end
    local traction = vector(function(d) return select(touches, pressure * normal[d] + rubbing[d], 0) end)
    return pulled(at, traction, select(touches, pressure, 0), history)
  end)
end

return solid
