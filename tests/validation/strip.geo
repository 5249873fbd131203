// A strip along x, of four squares in unstructured triangles. "plane" crosses it at x = 1/4.
Mesh.MeshSizeMax = 0.13;
For i In {0:4}
  Point(10 + i) = {i / 4, 0, 0};
  Point(20 + i) = {i / 4, 1 / 4, 0};
  Line(10 + i) = {10 + i, 20 + i};
EndFor
For i In {0:3}
  Line(20 + i) = {10 + i, 11 + i};
  Line(30 + i) = {20 + i, 21 + i};
  Curve Loop(1 + i) = {20 + i, 11 + i, -(30 + i), -(10 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor
Transfinite Curve{20:23, 30:33} = 3;
Physical Surface("first") = {1};
Physical Surface("middle") = {2, 3};
Physical Surface("last") = {4};
Physical Curve("start") = {10};
Physical Curve("plane") = {11};
Physical Curve("further") = {12};
Physical Curve("end") = {14};
Physical Curve("low") = {20:23};
Physical Curve("high") = {30:33};
