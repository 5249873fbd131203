---@return Target
return function()
  return require("targets.openmp")(32, 16, "-mavx2 -mfma")
end
