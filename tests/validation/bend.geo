// A quarter of a ring. In 3D it turns about an axis beside it, so that its cells curve both ways.
DefineConstant[ solid = 0, boxes = 0 ];
Point(1) = {0, 0, 0};
Point(2) = {0.5, 0, 0};
Point(3) = {1, 0, 0};
Point(4) = {0, 1, 0};
Point(5) = {0, 0.5, 0};
Line(1) = {2, 3};
Circle(2) = {3, 1, 4};
Line(3) = {4, 5};
Circle(4) = {5, 1, 2};
Curve Loop(1) = {1, 2, 3, 4};
Plane Surface(1) = {1};
Transfinite Curve{1, 3} = 2;
Transfinite Curve{2, 4} = 3;
If (boxes)
  Transfinite Surface{1};
  Recombine Surface{1};
EndIf
If (solid)
  If (boxes)
    made[] = Extrude {{0, -1, 0}, {-0.5, 0, 0}, Pi / 5} { Surface{1}; Layers{2}; Recombine; };
  Else
    made[] = Extrude {{0, -1, 0}, {-0.5, 0, 0}, Pi / 5} { Surface{1}; };
  EndIf
  Physical Volume("bend") = {made[1]};
  Physical Surface("floor") = {made[2]};
  Physical Surface("end") = {1};
Else
  Physical Surface("bend") = {1};
  Physical Curve("floor") = {1};
  Physical Curve("end") = {3};
EndIf
