// A WR-90 waveguide along z, with a dielectric plug that fills its section, for plug.lua.
// mesh.parameters in the case overrides these.
DefineConstant[ a = 22.86, b = 10.16, lead = 5, plug = 10 ];

Point(1) = {0, 0, 0};
edge[] = Extrude {a, 0, 0} { Point{1}; };
end[] = Extrude {0, b, 0} { Curve{edge[1]}; };
before[] = Extrude {0, 0, lead} { Surface{end[1]}; };
middle[] = Extrude {0, 0, plug} { Surface{before[0]}; };
after[] = Extrude {0, 0, lead} { Surface{middle[0]}; };

Physical Volume("air") = {before[1], after[1]};
Physical Volume("plug") = {middle[1]};
Physical Surface("in") = {end[1]};
Physical Surface("out") = {after[0]};
