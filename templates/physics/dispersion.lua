-- Media with memory, as ordinary differential equations beside Maxwell's: poles of the permittivity,
-- and the uniaxial matched layer.
local dispersion = {}

---Two variables a and b of one component: a polarisation and its rate, or two polarisations of first order.
---  a' = drive_a E + aa a + ab b
---  b' = drive_b E + ba a + bb b
---The polarisation, over the permittivity at infinite frequency, is a + share b. `matched` is 1,
---or 0 if the edges of a layer leave it out.
---@alias Pair { drive_a: Value, aa: Value, ab: Value, drive_b: Value, ba: Value, bb: Value, share: Value,
---  matched: Value }

dispersion.PAIR_COLUMNS = { "drive_a", "aa", "ab", "drive_b", "ba", "bb", "share", "matched" }

---@param pair Pair
---@param E Value
---@param a Value
---@param b Value
---@return Value a_rate, Value b_rate
function dispersion.poles(pair, E, a, b)
  return pair.drive_a * E + pair.aa * a + pair.ab * b, pair.drive_b * E + pair.ba * a + pair.bb * b
end

---The layer multiplies the rate of Cartesian component x of D or B by s_y s_z / s_x, where s = 1 + sigma /
---(jw + shift). That turns jw into jw + a + b / (jw + shift + sigma_x), and Q is the last term's memory.
---Where sigma_y sigma_z is not 0, which is along the box's edges, b depends on frequency. There it takes
---the memory W too, which is the part of D that is slower than the shift. That product acts on F, which is D
---without the poles that would make it unstable.
---@param sigma Value[]
---@param shift Value
---@param x integer
---@param state { D: Value, F: Value, Q: Value, W: Value }
---@return { loss: Value, Q: Value, W: Value } rates what it takes from that of D, and those of its memories
function dispersion.layer(sigma, shift, x, state)
  local y, z, D, Q = sigma[x % 3 + 1], sigma[(x + 1) % 3 + 1], state.D, state.Q
  local a, own, fast = y + z - sigma[x], sigma[x] + shift, state.F - state.W
  local loss = a * D + Q
  return { loss = loss, Q = y * z * fast - own * loss, W = shift * fast }
end

return dispersion
