// Two short strips in a square, for ports.lua.
For i In {0:3}
  Point(i + 1) = {i == 1 || i == 2 ? 4 : -4, i < 2 ? -3 : 3, 0, 2};
EndFor
For i In {1:4}
  Line(i) = {i, i % 4 + 1};
EndFor
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
Point(5) = {-1.5, -1, 0, 2};
Point(6) = {-1.5, 1, 0, 2};
Point(7) = {1, -0.5, 0, 2};
Point(8) = {1, 1, 0, 2};
Line(5) = {5, 6};
Line(6) = {7, 8};
Curve{5, 6} In Surface{1};
Physical Surface("air") = {1};
Physical Curve("rim") = {1:4};
Physical Curve("left") = {5};
Physical Curve("right") = {6};
