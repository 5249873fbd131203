-- Media with memory, as ordinary differential equations beside Maxwell's: poles of the permittivity,
-- and the uniaxial matched layer.
local dispersion = {}

---Two variables a and b of one component: a polarisation and its rate, or two polarisations of first order.
---  a' = drive_a E + aa a + ab b
---  b' = drive_b E + ba a + bb b
---The polarisation, over the permittivity at infinite frequency, is a + share b.
---@alias Pair { drive_a: Value, aa: Value, ab: Value, drive_b: Value, ba: Value, bb: Value, share: Value }

dispersion.PAIR_COLUMNS = { "drive_a", "aa", "ab", "drive_b", "ba", "bb", "share" }

---@param pair Pair
---@param E Value
---@param a Value
---@param b Value
---@return Value a_rate, Value b_rate
function dispersion.poles(pair, E, a, b)
  return pair.drive_a * E + pair.aa * a + pair.ab * b, pair.drive_b * E + pair.ba * a + pair.bb * b
end

---The layer multiplies the rate of Cartesian component x of D or B by s_y s_z / s_x, where s = 1 + sigma /
---(jw + shift). Where sigma_y sigma_z is 0, that turns jw into jw + a + b / (jw + shift + sigma_x), and Q is the
---last term's memory. Elsewhere the term in that product lacks a factor jw / (jw + shift), which would
---take a second variable, and matters little so deep in an edge.
---@param sigma Value[]
---@param shift Value
---@param x integer
---@param D Value
---@param Q Value
---@return Value loss what it takes from the rate of D
---@return Value rate of Q
function dispersion.layer(sigma, shift, x, D, Q)
  local y, z = sigma[x % 3 + 1], sigma[(x + 1) % 3 + 1]
  local a, own = y + z - sigma[x], sigma[x] + shift
  return a * D + Q, (y * z - a * own) * D - own * Q
end

return dispersion
