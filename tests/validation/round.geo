// A disc of radius 1, or a cylinder on it, with a core of radius 1/2. `cells` is a filling of
// meshes.h, other than pyramids alone. A mixture has tetrahedra and pyramids in its upper half.
DefineConstant[ cells = 0, n = 2, height = 0.6, layers = 1 ];
Point(1) = {0, 0, 0};
radii[] = {0.27, 0.5, 1};
For r In {0:2}
  For i In {0:3}
    Point(10 * (r + 1) + i) = {radii[r] * Cos(i * Pi / 2), radii[r] * Sin(i * Pi / 2), 0};
  EndFor
EndFor
For i In {0:3}
  j = (i + 1) % 4;
  Line(10 + i) = {10 + i, 10 + j};
  Circle(20 + i) = {20 + i, 1, 20 + j};
  Circle(30 + i) = {30 + i, 1, 30 + j};
  Line(40 + i) = {10 + i, 20 + i};
  Line(50 + i) = {20 + i, 30 + i};
EndFor
Curve Loop(1) = {10:13};
Plane Surface(1) = {1};
For i In {0:3}
  j = (i + 1) % 4;
  Curve Loop(2 + i) = {40 + i, 20 + i, -(40 + j), -(10 + i)};
  Curve Loop(6 + i) = {50 + i, 30 + i, -(50 + j), -(20 + i)};
  Plane Surface(2 + i) = {2 + i};
  Plane Surface(6 + i) = {6 + i};
EndFor
Transfinite Curve{10:13, 20:23, 30:33} = n + 1;
Transfinite Curve{40:43, 50:53} = Ceil(n / 2) + 1;
Transfinite Surface{1:9};
If (cells == 2 || cells == 7)
  Recombine Surface{1:9};
ElseIf (cells == 0 || cells == 5)
  Recombine Surface{1, 2, 4, 6, 8};
EndIf

If (cells >= 5)
  Physical Surface("core") = {1:5};
  Physical Surface("shell") = {6:9};
  Physical Curve("ring") = {20:23};
  Physical Curve("wall") = {30:33};
Else
  Mesh.MeshSizeMax = 1 / n;
  If (cells == 1)
    Extrude {0, 0, height} { Surface{1:9}; Layers{layers}; }
  ElseIf (cells == 0)
    Extrude {0, 0, height / 2} { Surface{1:9}; Layers{layers}; Recombine; }
    middle[] = Surface In BoundingBox{-2, -2, 0.49 * height, 2, 2, 0.51 * height};
    Extrude {0, 0, height / 2} { Surface{middle[]}; }
  Else
    Extrude {0, 0, height} { Surface{1:9}; Layers{layers}; Recombine; }
  EndIf
  core[] = Volume In BoundingBox{-0.51, -0.51, -1, 0.51, 0.51, height + 1};
  shell[] = Volume{:};
  shell[] -= core[];
  ends[] = Surface In BoundingBox{-2, -2, -1, 2, 2, 0.01 * height};
  ends[] += Surface In BoundingBox{-2, -2, 0.99 * height, 2, 2, height + 1};
  ring[] = Abs(CombinedBoundary{ Volume{core[]}; });
  ring[] -= ends[];
  wall[] = Abs(CombinedBoundary{ Volume{:}; });
  wall[] -= ends[];
  Physical Volume("core") = core[];
  Physical Volume("shell") = shell[];
  Physical Surface("ring") = ring[];
  Physical Surface("wall") = wall[];
EndIf
