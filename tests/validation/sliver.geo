// The unit square or cube in n layers along x, of which the middle one is `ratio` times thinner.
// cells: 1 tetrahedra, 2 hexahedra, 3 prisms, 6 triangles, 7 quadrilaterals.
If (!Exists(cells)) cells = 1; EndIf
If (!Exists(n)) n = 11; EndIf
If (!Exists(across)) across = 3; EndIf
If (!Exists(ratio)) ratio = 8; EndIf
width = 1 / (n - 1 + 1 / ratio);
half = (n - 1) / 2;
Point(1) = {0, 0, 0};
edge[] = Extrude {0, 1, 0} { Point{1}; Layers{across}; };
counts[] = {half, 1, half};
ends[] = {half * width, 1 - half * width, 1};
If (cells == 2 || cells == 7)
  face[] = Extrude {1, 0, 0} { Curve{edge[1]}; Layers{counts[], ends[]}; Recombine; };
Else
  face[] = Extrude {1, 0, 0} { Curve{edge[1]}; Layers{counts[], ends[]}; };
EndIf
If (cells == 1)
  Extrude {0, 0, 1} { Surface{face[1]}; Layers{across}; }
ElseIf (cells < 5)
  Extrude {0, 0, 1} { Surface{face[1]}; Layers{across}; Recombine; }
EndIf
Physical Curve("ymin") = Curve In BoundingBox{-1, -0.01, -0.01, 2, 0.01, 0.01};
Physical Curve("ymax") = Curve In BoundingBox{-1, 0.99, -0.01, 2, 1.01, 0.01};
If (cells < 5)
  Physical Volume("all") = Volume{:};
Else
  Physical Surface("all") = Surface{:};
EndIf
