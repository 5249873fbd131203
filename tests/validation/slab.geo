// A strip along x, with a slab from 400 to 620. Lines cross it at each end of its four parts.
Mesh.MeshSizeMax = 80;
x[] = {0, 200, 400, 620, 820};
names[] = Str("start", "plane", "front", "back", "end");
For i In {0:4}
  Point(10 + i) = {x[i], 0, 0};
  Point(20 + i) = {x[i], 150, 0};
  Line(10 + i) = {10 + i, 20 + i};
  Physical Curve(Str(names[i])) = {10 + i};
EndFor
For i In {0:3}
  Line(20 + i) = {10 + i, 11 + i};
  Line(30 + i) = {20 + i, 21 + i};
  Curve Loop(1 + i) = {20 + i, 11 + i, -(30 + i), -(10 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor
Transfinite Curve{20:23, 30:33} = 4;
Physical Surface("before") = {1, 2};
Physical Surface("slab") = {3};
Physical Surface("behind") = {4};
Physical Curve("low") = {20:23};
Physical Curve("high") = {30:33};
