-- A solid's second field: a pressure, or damage. Each function takes a point, and adds that field's stress and
-- equation to its material's response. The unknown is the field over `scale`, and its equation is times `scale`, so
-- that they are in metres and newtons as the displacement's are.
local coupled = { REMEMBERS = { porous = 1, AT1 = 1, AT2 = 1 }, DAMAGES = { AT1 = true, AT2 = true } }

---@class CoupledPoint
---@field law table
---@field constants table
---@field at table
---@field gradient Tensor3 the inputs, by which a stress is the derivative
---@field H Tensor3
---@field remembered any the coupling's history
---@field respond fun(): Response

---(c - ln(1 + c)) / c^2, by its series where the difference would lose digits.
---@param c any
---@return any
local function log_defect(c)
  local series = 0 ---@type any
  for k = 11, 2, -1 do
    series = 1 / k - c * series
  end
  return select(c * c - 4e-4, (c - math.log1p(c)) / (c * c), series)
end

-- Measures of the change of volume. A material's volumetric energy is half its modulus times one's square.
local MEASURES = {
  trace = trace,
  log = function(H) return math.log1p(volume_change(H)) end,
  balanced = function(H) return volume_change(H) * math.sqrt(0.5 + log_defect(volume_change(H))) end,
}

---@param point CoupledPoint
---@return any value
---@return Value[] gradient
local function field_at(point)
  local at, slopes = point.at, point.at.gradient[4]
  return at.scale * at.u[4], { at.scale * slopes[1], at.scale * slopes[2], at.scale * slopes[3] }
end

---@param factor Value
---@param v Value[]
---@return Value[]
local function times(factor, v)
  return { factor * v[1], factor * v[2], factor * v[3] }
end

---A pressure's stress. As the body turns, this has a negative stiffness, which only a follower load or a wall makes
---up for. So multigrid's cycle leaves that out.
---@param at table
---@param pressure Value
---@param area Value[][] the derivative of the volume's measure
---@return Tensor3
local function pressed(at, pressure, area)
  return tensor(function(i, j)
    return pressure * (frozen(area[i][j]) + (1 - at.cycle) * (area[i][j] - frozen(area[i][j])))
  end)
end

---The pressure carries most of the volumetric modulus. The displacement keeps about a shear modulus of it, which
---keeps its own block positive.
---@param point CoupledPoint
---@return Response
function coupled.mixed(point)
  local at, split, pressure = point.at, point.law.volumetric, field_at(point)
  local whole, measure = point.constants[split.modulus], MEASURES[split.measure](point.H)
  local kept = math.min(at.shear, whole / 2)
  point.constants[split.modulus] = kept
  local response = point.respond()
  response.stress = tensor(response.stress) - pressed(at, pressure, derivative(measure, point.gradient))
  response.energy = response.energy + pressure ^ 2 / (2 * (whole - kept))
  response.source = at.scale * (measure + pressure / (whole - kept))
  response.shift = at.scale ^ 2 / (kept + 2 * at.shear)
  return response
end

---Biot's, with a backward Euler step of the fluid's content. The couplings are his coefficient, the storativity and
---the mobility. The shift is the storage at fixed stress.
---@param point CoupledPoint
---@return Response
function coupled.porous(point)
  local at, response, pressure, slopes = point.at, point.respond(), field_at(point)
  local change = point.law.small_strain and trace(point.H) or volume_change(point.H)
  local area = tensor(derivative(change, point.gradient))
  local content = at.coupling1 * change + at.coupling2 * pressure
  if not point.law.small_strain then
    slopes = times(1 / (1 + change), transpose(area) * (area * slopes))
  end
  response.stress = tensor(response.stress) - pressed(at, at.coupling1 * pressure, area)
  response.source = at.scale * (content - point.remembered)
  response.flux = times(at.scale * at.step * at.coupling3, slopes)
  response.shift = (at.scale * at.coupling1) ^ 2 / (at.bulk + 4 / 3 * at.shear)
  table.insert(response.history, content)
  return response
end

-- Below its threshold AT1 would make damage negative. A reaction holds it at zero, and has faded at this damage.
local ONSET = 0.02

---The couplings are the toughness, the length, and the share of the stiffness that a crack keeps. Damage spares the
---energy of compression, and is driven by the most that the rest has been. Each field is frozen in the other's
---equation, as they are solved in turn.
---@param point CoupledPoint
---@param power integer of the damage in the crack's energy
---@param norm number that makes a whole crack's energy the toughness
---@return Response
local function damaged(point, power, norm)
  local at, response, damage, slopes = point.at, point.respond(), field_at(point)
  local local_part, smoothing = norm * at.coupling1 / at.coupling2, norm * at.coupling1 * at.coupling2
  local lost, change = 1 - at.coupling3, MEASURES[point.law.small_strain and "trace" or "log"](point.H)
  local spared = at.bulk / 2 * select(-change, change * change, 0)
  local share = frozen(lost * (1 - damage) ^ 2 + at.coupling3)
  local drive = math.max(frozen(response.energy - spared), point.remembered)
  local growth = power == 2 and 2 * local_part * damage
    or local_part - math.max(local_part - 2 * lost * drive, 0) * math.max(1 - damage / ONSET, 0)
  response.stress = share * tensor(response.stress)
    + (1 - share) * at.bulk * select(-change, change, 0) * derivative(change, point.gradient)
  response.energy = share * response.energy + (1 - share) * spared
  response.source = at.scale * (growth - 2 * lost * (1 - damage) * drive)
  response.flux = times(2 * at.scale * smoothing, slopes)
  response.fracture = local_part * damage ^ power + smoothing * dot(slopes, slopes)
  table.insert(response.history, drive)
  return response
end

---@param point CoupledPoint
---@return Response
function coupled.AT1(point)
  return damaged(point, 1, 3 / 8)
end

---@param point CoupledPoint
---@return Response
function coupled.AT2(point)
  return damaged(point, 2, 1 / 2)
end

return coupled
