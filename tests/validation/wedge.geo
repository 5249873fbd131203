// A quarter of the box [-1, 1] x [-1, 1] x [0, 1], cut along planes that are not its mirrors.
Point(1) = {0, 0, 0};
Point(2) = {1, 0.3, 0};
Point(3) = {1, 1, 0};
Point(4) = {-0.3, 1, 0};
For i In {1:4}
  Line(i) = {i, i % 4 + 1};
EndFor
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
made[] = Extrude {0, 0, 1} { Surface{1}; };
Periodic Surface{made[5]} = {made[2]} Rotate{{0, 0, 1}, {0, 0, 0}, Pi / 2};
Mesh.MeshSizeMax = 0.3;

Physical Volume("inside") = {made[1]};
Physical Surface("first") = {made[2]};
Physical Surface("second") = {made[5]};
