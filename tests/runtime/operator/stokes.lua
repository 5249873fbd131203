-- Stokes flow, on Taylor and Hood's elements
return {
  fields = { { components = 3 }, { lower = 1 } },
  points = 3,
  volume = function(at)
    local G, p = tensor(at.gradient), at.u[4]
    local stress = G + transpose(G) - p * identity
    return {
      value = { 0, 0, 1, trace(G) }, gradient = { stress[1], stress[2], stress[3], { 0, 0, 0 } },
      shift = { 0, 0, 0, 1 },
    }
  end,
}
