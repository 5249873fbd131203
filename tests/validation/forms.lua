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

---@param a number[][]
---@param b number[][]
---@return number[][]
local function product(a, b)
  local result = {}
  for i = 1, #a do
    result[i] = {}
    for j = 1, #b[1] do
      result[i][j] = 0
      for k = 1, #b do
        result[i][j] = result[i][j] + a[i][k] * b[k][j]
      end
    end
  end
  return result
end

--- exp(t rates) - 1, by sixty doublings of a step so short that one term of the series serves.
---@param rates number[][]
---@param t number
---@return number[][]
local function change_over(rates, t)
  local change = {}
  for i = 1, 6 do
    change[i] = {}
    for j = 1, 6 do
      change[i][j] = rates[i][j] * t / 2 ^ 60
    end
  end
  for _ = 1, 60 do
    local square = product(change, change)
    for i = 1, 6 do
      for j = 1, 6 do
        change[i][j] = 2 * change[i][j] + square[i][j]
      end
    end
  end
  return change
end

---@class BoxMode
---@field e number[] the peak of each component of E at t = 0, when H is zero
---@field field string? the polarisation, for the unit square
---@field eps_r number[]? a diagonal
---@field mu_r number[]?
---@field conductivity number[]?

--- The peaks e and h of the six components obey eps e' = -k x h - sigma e and mu h' = -k x e.
---@param mode BoxMode
---@return number[][] rates for e and Z h
local function rates_of(mode)
  local k = { math.pi, math.pi, mode.field and 0 or math.pi }
  local eps, mu = mode.eps_r or { 1, 1, 1 }, mode.mu_r or { 1, 1, 1 }
  local rates = {}
  for i = 1, 3 do
    local next, last = i % 3 + 1, (i + 1) % 3 + 1
    local e, h = { 0, 0, 0, 0, 0, 0 }, { 0, 0, 0, 0, 0, 0 }
    e[i] = -(mode.conductivity or { 0, 0, 0 })[i] / (EPS0 * eps[i])
    e[3 + last], e[3 + next] = -LIGHT_SPEED * k[next] / eps[i], LIGHT_SPEED * k[last] / eps[i]
    h[last], h[next] = -LIGHT_SPEED * k[next] / mu[i], LIGHT_SPEED * k[last] / mu[i]
    rates[i], rates[3 + i] = e, h
  end
  return rates
end

--- A field with half a wave along each axis of the conducting unit cube or square, whose material
--- has diagonal tensors.
---@param mode BoxMode
---@return Field
function forms.box_mode(mode)
  local rates, peaks = rates_of(mode), {}
  local start = { { mode.e[1] }, { mode.e[2] }, { mode.e[3] }, { 0 }, { 0 }, { 0 } }
  local depth = mode.field == "Hz" and 0.5 or 0
  return function(x, y, z, t)
    t = t or 0
    if not peaks[t] then
      peaks[t] = product(change_over(rates, t), start)
      for c = 1, 6 do
        peaks[t][c] = (peaks[t][c][1] + start[c][1]) / (c > 3 and IMPEDANCE or 1)
      end
    end
    x, y, z = math.pi * x, math.pi * y, math.pi * (mode.field and depth or z)
    local a, cx, cy, cz = peaks[t], math.cos(x), math.cos(y), math.cos(z)
    local sx, sy, sz = math.sin(x), math.sin(y), math.sin(z)
    return a[1] * cx * sy * sz, a[2] * sx * cy * sz, a[3] * sx * sy * cz,
      a[4] * sx * cy * cz, a[5] * cx * sy * cz, a[6] * cx * cy * sz
  end
end

--- The rotation of the turned meshes, and its inverse: 0.7 about z, and in 3D then 0.4 about x.
---@param flat boolean
---@return number[][], number[][]
local function rotation(flat)
  local function about_z(a)
    return { { math.cos(a), -math.sin(a), 0 }, { math.sin(a), math.cos(a), 0 }, { 0, 0, 1 } }
  end
  local function about_x(a)
    return { { 1, 0, 0 }, { 0, math.cos(a), -math.sin(a) }, { 0, math.sin(a), math.cos(a) } }
  end
  local tilt = flat and 0 or 0.4
  return product(about_x(tilt), about_z(0.7)), product(about_z(-0.7), about_x(-tilt))
end

---@param flat boolean
---@param diagonal number[]
---@return number[][]
function forms.turned_tensor(flat, diagonal)
  local there, back = rotation(flat)
  local tensor = { { diagonal[1], 0, 0 }, { 0, diagonal[2], 0 }, { 0, 0, diagonal[3] } }
  return product(there, product(tensor, back))
end

---@param flat boolean
---@param field Field
---@return Field
function forms.turned(flat, field)
  local there, back = rotation(flat)
  return function(x, y, z, t)
    local from = product(back, { { x }, { y }, { z } })
    local ex, ey, ez, hx, hy, hz = field(from[1][1], from[2][1], from[3][1], t)
    local to = product(there, { { ex, hx }, { ey, hy }, { ez, hz } })
    return to[1][1], to[2][1], to[3][1], to[1][2], to[2][2], to[3][2]
  end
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

--- The part of that in one polarisation of 2D, or all of it.
---@param field string?
---@return Field
function forms.noise_in(field)
  return function(x, y, z)
    local values = { forms.noise(x, y, z) }
    for c = 1, field and 6 or 0 do
      values[c] = (c % 3 == 0) == ((c <= 3) == (field == "Ez")) and values[c] or 0
    end
    return table.unpack(values)
  end
end

return forms
