-- The baseline of perf/solid.py: the neo-Hookean solid with its linearisation written out, so that the generator
-- differentiates only a linear map. A point stores H, ln J and 1 / J beside its geometry, as for the generated one.
--
--   P = mu F + c cof F, with c = (lambda ln J - mu) / J
--   dP = mu dH + d(c cof F), with dc = (lambda / J - c) / J dJ
--
-- A row of cof F is the cross product of the other two rows of F. The second and third share the factor c F[1], which
-- takes fewer operations than the usual form in F^-T.

local function vector(entry)
  return { entry(1), entry(2), entry(3) }
end

local function cross(a, b)
  return vector(function(d) return a[d % 3 + 1] * b[(d + 1) % 3 + 1] - a[(d + 1) % 3 + 1] * b[d % 3 + 1] end)
end

local function sum(a, b)
  return vector(function(d) return a[d] + b[d] end)
end

local function volume(at)
  local H = frozen(tensor(at.gradient))
  local F, dF, change = identity + H, tensor(at.gradient) - H, volume_change(H)
  local r = 1 / (1 + change)
  local c = (at.lambda * math.log1p(change) - at.mu) * r
  local C, dC = cross(F[2], F[3]), sum(cross(dF[2], F[3]), cross(F[2], dF[3]))
  local dc = (at.lambda * r - c) * r * (dot(dF[1], C) + dot(F[1], dC))
  local a, da = vector(function(d) return c * F[1][d] end), vector(function(d) return dc * F[1][d] + c * dF[1][d] end)
  local rows = {
    vector(function(d) return dc * C[d] + c * dC[d] end),
    sum(cross(dF[3], a), cross(F[3], da)),
    sum(cross(da, F[2]), cross(a, dF[2])),
  }
  return { gradient = (at.mu * F + c * cofactor(F)) + (at.mu * dF + tensor(rows)) }
end

return { components = 3, parameters = { "lambda", "mu" }, extra_points = 1, keep = "state", volume = volume }
