// A sector of a thick tube in m, one cell long.
DefineConstant[ inner = 1, outer = 1.3, angle = 90, across = 4, around = 8 ];

turn = angle * Pi / 180;
Point(1) = {inner, 0, 0};
Point(2) = {outer, 0, 0};
Point(3) = {outer * Cos(turn), outer * Sin(turn), 0};
Point(4) = {inner * Cos(turn), inner * Sin(turn), 0};
Point(5) = {0, 0, 0};
Line(1) = {1, 2};
Circle(2) = {2, 5, 3};
Line(3) = {3, 4};
Circle(4) = {4, 5, 1};
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
Transfinite Curve{1, 3} = across + 1;
Transfinite Curve{2, 4} = around + 1;
Transfinite Surface{1};
Recombine Surface{1};

// The top, the volume, and a side for each curve.
made[] = Extrude {0, 0, 0.1} { Surface{1}; Layers{1}; Recombine; };
Physical Volume("wall") = {made[1]};
Physical Surface("ends") = {1, made[0]};
Physical Surface("first_cut") = {made[2]};
Physical Surface("last_cut") = {made[4]};
Physical Surface("bore") = {made[5]};
