// Cook's tapered panel in mm, as one layer of hexahedra.
DefineConstant[ cells = 8 ]; // along an edge

Point(1) = {0, 0, 0};
Point(2) = {48, 44, 0};
Point(3) = {48, 60, 0};
Point(4) = {0, 44, 0};
Line(1) = {1, 2};
Line(2) = {2, 3};
Line(3) = {3, 4};
Line(4) = {4, 1};
Curve Loop(1) = {1, 2, 3, 4};
Plane Surface(1) = {1};
Transfinite Curve{1:4} = cells + 1;
Transfinite Surface{1};
Recombine Surface{1};

layer[] = Extrude {0, 0, 1} { Surface{1}; Layers{1}; Recombine; };
Physical Volume("panel") = {layer[1]};
Physical Surface("flats") = {1, layer[0]};
Physical Surface("tip") = {layer[3]};
Physical Surface("root") = {layer[5]};
