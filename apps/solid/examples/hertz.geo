// A quarter of a deep block, below z = 0: a fine cube under the contact, and three blocks of cells
// that grow from it to the far faces.
DefineConstant[ core = 0.12, depth = 100, cells = 4, layers = 14 ];

// The block below the cube, between two squares.
For i In {1:4}
  x = (i == 2 || i == 3);
  y = (i > 2);
  Point(i) = {x * core, y * core, -core};
  Point(4 + i) = {x * depth, y * depth, -depth};
EndFor
For i In {1:4}
  Line(i) = {i, i % 4 + 1};
  Line(4 + i) = {4 + i, i % 4 + 5};
  Line(8 + i) = {i, 4 + i};
EndFor
For i In {1:4}
  Curve Loop(i) = {i, i % 4 + 9, -(4 + i), -(8 + i)};
EndFor
Curve Loop(5) = {1:4};
Curve Loop(6) = {5:8};
For i In {1:6}
  Plane Surface(i) = {i};
EndFor
Surface Loop(1) = {1:6};
Volume(1) = {1};

// Its two copies about the diagonal, and the cube.
For i In {1:2}
  Rotate {{1, 1, -1}, {0, 0, 0}, i * 2 * Pi / 3} { Duplicata { Volume{1}; } }
EndFor
Extrude {0, 0, core} { Surface{5}; }

// Cells grow along each curve that leaves the cube, whichever way it runs.
growth = (depth / core) ^ (1 / layers);
curves[] = Curve{:};
For i In {0:#curves[] - 1}
  ends[] = Boundary{ Curve{curves[i]}; };
  p[] = Point{Abs(ends[0])};
  q[] = Point{Abs(ends[1])};
  outward = (q[0] + q[1] - q[2] > depth / 2) - (p[0] + p[1] - p[2] > depth / 2);
  Transfinite Curve{curves[i]} = (outward ? layers : cells) + 1 Using Progression growth ^ outward;
EndFor
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};

e = core / 1000;
far = depth + e;
Physical Volume("block") = Volume{:};
Physical Surface("spot") = Surface In BoundingBox{-e, -e, -e, core + e, core + e, e};
Physical Surface("base") = {6};
Physical Surface("cut_x") = Surface In BoundingBox{-e, -e, -far, e, far, e};
Physical Surface("cut_y") = Surface In BoundingBox{-e, -e, -far, far, e, e};
