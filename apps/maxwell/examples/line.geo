// A length of coaxial line along z, in curved hexahedra, for line.lua.
// mesh.parameters in the case overrides these.
DefineConstant[ inner = 1.52, outer = 3.5, length = 30 ];

// A radius in two cells sweeps out the section, a quarter at a time.
Point(1) = {inner, 0, 0};
radius[] = Extrude {outer - inner, 0, 0} { Point{1}; Layers{2}; };
edge = radius[1];
For i In {0:3}
  quarter[] = Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 2} { Curve{edge}; Layers{3}; Recombine; };
  edge = quarter[0];
  starts[i] = quarter[1];
EndFor

// The field changes slowly along the line, so the cells are long.
For i In {0:3}
  made[] = Extrude {0, 0, length} { Surface{starts[i]}; Layers{Ceil(length / 5)}; Recombine; };
  ends[i] = made[0];
  volumes[i] = made[1];
EndFor

Physical Volume("air") = {volumes[]};
Physical Surface("in") = {starts[]};
Physical Surface("out") = {ends[]};
