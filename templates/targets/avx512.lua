---@return Target
return function()
  return require("targets.openmp")(64, 32, "-mavx512f -mavx512vl -mavx512dq -mfma")
end
