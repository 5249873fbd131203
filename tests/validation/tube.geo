// A straight guide in three lengths, "lead", "plug" and "tail", from the end "in" to the end "out".
// "sheet" is the section between the first two, and "flanks" a rectangle's two walls of height b.
// It starts along z, and is then turned by `roll` about z, `tilt` about x and `turn` about z.
DefineConstant[
  section = 0, // 0: a rectangle of a by b; 1: a disc of radius a; 2: an annulus of radii b and a
  cells = 0,   // 0: tetrahedra; 1: hexahedra; 2: prisms; 3: tetrahedra, with pyramids on the ends
  a = 22.86, b = 10.16, lead = 5, plug = 10, tail = 5, h = 6, roll = 0, tilt = 0, turn = 0
];

If (section == 0)
  Point(1) = {-a / 2, -b / 2, 0, h}; Point(2) = {a / 2, -b / 2, 0, h};
  Point(3) = {a / 2, b / 2, 0, h}; Point(4) = {-a / 2, b / 2, 0, h};
  For i In {1:4}
    Line(i) = {i, i % 4 + 1};
  EndFor
Else
  Point(9) = {0, 0, 0, h};
  For ring In {0:section - 1}
    r = ring ? b : a;
    For i In {1:4}
      Point(4 * ring + i) = {r * Cos(i * Pi / 2), r * Sin(i * Pi / 2), 0, h};
    EndFor
    For i In {1:4}
      Circle(4 * ring + i) = {4 * ring + i, 9, 4 * ring + i % 4 + 1};
    EndFor
  EndFor
EndIf
Curve Loop(1) = {1:4};
If (section == 2)
  Curve Loop(2) = {5:8};
  Transfinite Curve{1:8} = 4;
  Plane Surface(1) = {1, 2};
Else
  Plane Surface(1) = {1};
EndIf
If (cells == 1 || cells == 3)
  Recombine Surface{1};
EndIf
If (cells == 1 && section == 0)
  Transfinite Surface{1};
EndIf

Rotate {{0, 0, 1}, {0, 0, 0}, roll} { Surface{1}; }
Rotate {{1, 0, 0}, {0, 0, 0}, tilt} { Surface{1}; }
Rotate {{0, 0, 1}, {0, 0, 0}, turn} { Surface{1}; }
Translate {3, -2, 7} { Surface{1}; }

lengths[] = {lead, plug, tail};
ends[] = {1};
flanks[] = {};
For i In {0:2}
  dx = lengths[i] * Sin(tilt) * Sin(turn);
  dy = -lengths[i] * Sin(tilt) * Cos(turn);
  dz = lengths[i] * Cos(tilt);
  If (cells == 1 || cells == 2)
    made[] = Extrude {dx, dy, dz} { Surface{ends[i]}; Layers{Ceil(lengths[i] / h)}; Recombine; };
  Else
    made[] = Extrude {dx, dy, dz} { Surface{ends[i]}; };
  EndIf
  ends[] += made[0];
  volumes[i] = made[1];
  flanks[] += {made[3], made[5]};
EndFor

Physical Volume("lead") = {volumes[0]};
Physical Volume("plug") = {volumes[1]};
Physical Volume("tail") = {volumes[2]};
Physical Surface("in") = {ends[0]};
Physical Surface("sheet") = {ends[1]};
Physical Surface("step") = {ends[2]};
Physical Surface("out") = {ends[3]};
Physical Surface("flanks") = {flanks[]};
