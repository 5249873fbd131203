// The unit cube, unstructured and periodic along each axis, in two layers that meet at y = 0.75.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 0.75, 1};
Box(2) = {0, 0.75, 0, 1, 0.25, 1};
BooleanFragments{Volume{1, 2}; Delete;}{}
Mesh.MeshSizeMax = 0.25;

e = 0.01;
levels[] = {0, 0.75, 1};
x[] = {};
y[] = {};
z[] = {};
For layer In {0:1}
  low = levels[layer] - e;
  high = levels[layer + 1] + e;
  For end In {0:1}
    x[] += Surface In BoundingBox{end - e, low, -e, end + e, high, 1 + e};
    z[] += Surface In BoundingBox{-e, low, end - e, 1 + e, high, end + e};
  EndFor
  Periodic Surface{x[2 * layer + 1]} = {x[2 * layer]} Translate{1, 0, 0};
  Periodic Surface{z[2 * layer + 1]} = {z[2 * layer]} Translate{0, 0, 1};
  y[] += Surface In BoundingBox{-e, layer - e, -e, 1 + e, layer + e, 1 + e};
EndFor
Periodic Surface{y[1]} = {y[0]} Translate{0, 1, 0};

Physical Volume("lower") = {1};
Physical Volume("upper") = {2};
Physical Surface("xmin") = {x[0], x[2]};
Physical Surface("xmax") = {x[1], x[3]};
Physical Surface("ymin") = {y[0]};
Physical Surface("ymax") = {y[1]};
Physical Surface("zmin") = {z[0], z[2]};
Physical Surface("zmax") = {z[1], z[3]};
Physical Surface("middle") = {Surface In BoundingBox{-e, 0.75 - e, -e, 1 + e, 0.75 + e, 1 + e}};
