// Cook's tapered panel in mm, one cell thick.
DefineConstant[ cells = 8 ]; // along each edge

Point(1) = {0, 0, 0};
Point(2) = {48, 44, 0};
Point(3) = {48, 60, 0};
Point(4) = {0, 44, 0};
For i In {1:4}
  Line(i) = {i, i % 4 + 1};
EndFor
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
Transfinite Curve{:} = cells + 1;
Transfinite Surface{1};
Recombine Surface{1};

// The top, the volume, and a side for each line.
made[] = Extrude {0, 0, 1} { Surface{1}; Layers{1}; Recombine; };
Physical Volume("panel") = {made[1]};
Physical Surface("faces") = {1, made[0]};
Physical Surface("right") = {made[3]};
Physical Surface("left") = {made[5]};
