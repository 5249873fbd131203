# Compares the resonances of cavity.lua with the exact ones of an empty metal box, and fails if one
# is inaccurate, missing or spurious:
#
#   awk -f cavity.awk cavity.out/summary.json

BEGIN {
  tolerance = 1e-4 # relative; the example as it stands is well inside this
  light_speed = 299792458
  metres["m"] = 1
  metres["cm"] = 1e-2
  metres["mm"] = 1e-3
  metres["um"] = 1e-6
  metres["nm"] = 1e-9
}

{
  gsub(/[ \t\r]/, "")
  summary = summary $0
}

# Splits the first value of that key, a list or not, into items, and returns their number.
function read(key, items,    text) {
  if (!match(summary, "\"" key "\":(\\[[^]]*|[^,}]*)"))
    return 0
  text = substr(summary, RSTART + length(key) + 3, RLENGTH - length(key) - 3)
  gsub(/["[]/, "", text)
  return split(text, items, ",")
}

function fail(message) {
  fflush()
  print FILENAME ": " message > "/dev/stderr"
  exit 1
}

function magnitude(x) { return x < 0 ? -x : x }

function insert_mode(name, frequency,    i) {
  for (i = ++modes; i > 1 && exact[i - 1] > frequency; i--) {
    exact[i] = exact[i - 1]
    names[i] = names[i - 1]
  }
  exact[i] = frequency
  names[i] = name
}

# f = (c / 2) sqrt((l / a)^2 + (m / b)^2 + (n / d)^2), with at most one index zero.
function list_modes(a, b, d, low, high,    most, l, m, n, f) {
  most = 2 * high / light_speed
  for (l = 0; l <= most * a; l++)
    for (m = 0; m <= most * b; m++)
      for (n = 0; n <= most * d; n++) {
        f = light_speed / 2 * sqrt((l / a) ^ 2 + (m / b) ^ 2 + (n / d) ^ 2)
        if ((l == 0) + (m == 0) + (n == 0) <= 1 && f >= low && f <= high)
          insert_mode(l " " m " " n, f)
      }
}

function read_resonances(    parts, i) {
  resonances = split(summary, parts, /"frequency_hz":/) - 1
  for (i = 1; i <= resonances; i++)
    computed[i] = parts[i + 1] + 0
}

function nearest(frequency, list, count,    i, best) {
  for (i = best = 1; i <= count; i++)
    if (magnitude(list[i] - frequency) < magnitude(list[best] - frequency))
      best = i
  return list[best]
}

END {
  if (read("size", size) != 3 || read("band", band) != 2 || read("unit", unit) != 1)
    fail("the case has no box, band or unit")
  scale = metres[unit[1]]
  list_modes(size[1] * scale, size[2] * scale, size[3] * scale, band[1] + 0, band[2] + 0)
  read_resonances()
  if (modes == 0 || resonances == 0)
    fail(sprintf("the band holds %d modes, and the run found %d", modes, resonances))

  printf "Modes of the %g x %g x %g %s cavity\n", size[1], size[2], size[3], unit[1]
  printf "  %-8s %15s %15s %15s\n", "l m n", "computed (GHz)", "exact (GHz)", "relative error"
  for (k = 1; k <= modes; k++) {
    found = nearest(exact[k], computed, resonances)
    error = magnitude(found / exact[k] - 1)
    printf "  %-8s %15.8f %15.8f %15.1e\n", names[k], found / 1e9, exact[k] / 1e9, error
    wrong += !(error <= tolerance)
  }
  if (wrong)
    fail(sprintf("%d of %d modes are off by more than %g", wrong, modes, tolerance))
  for (k = 1; k <= resonances; k++)
    if (!(magnitude(computed[k] / nearest(computed[k], exact, modes) - 1) <= tolerance))
      fail(sprintf("the resonance at %.8f GHz is no mode of the cavity", computed[k] / 1e9))
}
