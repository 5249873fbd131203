-- A complex physics with no symmetry, which uses every operation on complex values.
return {
  complex = true,
  parameters = { "a", "b" },
  properties = { "p", "q" },
  volume = function(at)
    local s = complex(1 + at.p, at.x[1]) / complex(2, at.q)
    local flux = {}
    for d, slope in ipairs(at.gradient) do
      flux[d] = s ^ d * slope + at.x[2] * at.u
    end
    return { value = at.a * at.gradient[1] - complex(at.b, at.a) * at.u + math.exp(s), gradient = flux }
  end,
  boundary = function(at)
    return { value = complex(at.normal[1], at.b + at.q) * at.u }
  end,
  prescribed = function(at)
    local z = complex(at.x[1], at.x[2])
    local w = at.a / (z + 3) + (at.p - z) ^ -2 * math.exp(-z) + dot({ z, at.b }, { z / 2, z })
    return { value = select(at.q, w, at.p + z.im * w) }
  end,
}
