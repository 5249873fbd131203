// (-1, 1)^2 less a quadrant, graded towards the corner where the field is singular.
DefineConstant[ quads = 0 ];
Point(1) = {0, 0, 0, 0.01};
Point(2) = {1, 0, 0, 0.7};
Point(3) = {1, 1, 0, 0.7};
Point(4) = {-1, 1, 0, 0.7};
Point(5) = {-1, -1, 0, 0.7};
Point(6) = {0, -1, 0, 0.7};
For i In {1:6}
  Line(i) = {i, i % 6 + 1};
EndFor
Curve Loop(1) = {1:6};
Plane Surface(1) = {1};
If (quads)
  Recombine Surface{1};
EndIf
