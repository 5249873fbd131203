-- Closed forms for the validation cases, which see this table as `forms`.
local forms = {}

local LIGHT_SPEED, IMPEDANCE = 299792458, 376.730313412
local EPS0, MU0 = 1 / (IMPEDANCE * LIGHT_SPEED), IMPEDANCE / LIGHT_SPEED

--- Ex, Ey, Ez in V/m and Hx, Hy, Hz in A/m, at x, y, z and t. The time defaults to 0.
---@alias Field fun(x: number, y: number, z: number, t: number?): ...: number

---@class Mode
---@field k number[] the wave vector, in 1/m
---@field e number[] the peak of each component of E, at right angles to k
---@field eps_r number?
---@field mu_r number?
---@field conductivity number?

--- A mode of a box with conducting walls and a corner at the origin. H is zero at t = 0.
---@param mode Mode
---@return Field
function forms.cavity_mode(mode)
  local k, e = mode.k, mode.e
  local eps, mu = EPS0 * (mode.eps_r or 1), MU0 * (mode.mu_r or 1)
  local decay = (mode.conductivity or 0) / (2 * eps)
  local omega = math.sqrt((k[1] ^ 2 + k[2] ^ 2 + k[3] ^ 2) / (eps * mu) - decay ^ 2)
  return function(x, y, z, t)
    local phase, envelope = omega * (t or 0), math.exp(-decay * (t or 0))
    local electric = envelope * (math.cos(phase) - decay / omega * math.sin(phase))
    local magnetic = -envelope * math.sin(phase) / (omega * mu)
    local cx, cy, cz = math.cos(k[1] * x), math.cos(k[2] * y), math.cos(k[3] * z)
    local sx, sy, sz = math.sin(k[1] * x), math.sin(k[2] * y), math.sin(k[3] * z)
    return electric * e[1] * cx * sy * sz,
      electric * e[2] * sx * cy * sz,
      electric * e[3] * sx * sy * cz,
      magnetic * (k[2] * e[3] - k[3] * e[2]) * sx * cy * cz,
      magnetic * (k[3] * e[1] - k[1] * e[3]) * cx * sy * cz,
      magnetic * (k[1] * e[2] - k[2] * e[1]) * cx * cy * sz
  end
end

--- The unit cube's mode (1, 1, 1), in which all six components move.
---@param eps_r number?
---@param mu_r number?
---@param conductivity number?
---@return Field
function forms.cube_mode(eps_r, mu_r, conductivity)
  local k = { math.pi, math.pi, math.pi }
  return forms.cavity_mode {
    k = k, e = { 1, 2, -3 }, eps_r = eps_r, mu_r = mu_r, conductivity = conductivity,
  }
end

--- In vacuum, (Z H, -E / Z) solves the problem whose electric and magnetic walls are exchanged.
---@param field Field
---@return Field
function forms.dual(field)
  return function(x, y, z, t)
    local ex, ey, ez, hx, hy, hz = field(x, y, z, t)
    local z0 = IMPEDANCE
    return z0 * hx, z0 * hy, z0 * hz, -ex / z0, -ey / z0, -ez / z0
  end
end

---@param factor number
---@param field Field
---@return Field
function forms.scaled(factor, field)
  return function(x, y, z, t)
    local values = { field(x, y, z, t) }
    for c = 1, 6 do
      values[c] = factor * values[c]
    end
    return table.unpack(values)
  end
end

---@param first Field
---@param second Field
---@return Field
function forms.sum(first, second)
  return function(x, y, z, t)
    local values, more = { first(x, y, z, t) }, { second(x, y, z, t) }
    for c = 1, 6 do
      values[c] = values[c] + more[c]
    end
    return table.unpack(values)
  end
end

--- E = e cos(k . x - omega t) in vacuum, where e is at right angles to k.
---@param waves number[] k / 2 pi, in 1/m
---@param e number[]
---@return Field
function forms.plane_wave(waves, e)
  local a, b, c = table.unpack(waves)
  local length = math.sqrt(a * a + b * b + c * c)
  return function(x, y, z, t)
    local value = math.cos(2 * math.pi * (a * x + b * y + c * z - length * LIGHT_SPEED * (t or 0)))
    local h = value / (length * IMPEDANCE)
    return value * e[1], value * e[2], value * e[3],
      h * (b * e[3] - c * e[2]), h * (c * e[1] - a * e[3]), h * (a * e[2] - b * e[1])
  end
end

--- Two modes of the conducting box [-1, 1] x [-1, 1] x [0, 1], which a quarter turn about z keeps.
---@return Field
function forms.fourfold_modes()
  local pi = math.pi
  local both = forms.sum(
    forms.cavity_mode { k = { pi / 2, pi / 2, pi }, e = { 1, 1, -1 } },
    forms.cavity_mode { k = { pi, pi, pi }, e = { 1, -1, 0 } })
  return function(x, y, z, t)
    return both(x + 1, y + 1, z, t)
  end
end

---@param s number
---@return number
function forms.gaussian(s)
  return math.exp(-s * s)
end

--- A field with no pattern, which holds some of every mode of a mesh.
---@type Field
function forms.noise(x, y, z)
  local values = {}
  for c = 1, 6 do
    local value = math.sin((917 + 31 * c) * x + (1361 - 57 * c) * y * (1 + x) + 733 * z * z + c)
    values[c] = c <= 3 and value or value / IMPEDANCE
  end
  return table.unpack(values)
end

return forms
