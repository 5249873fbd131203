// A region about the centre of the unit square or cube, in unstructured cells. It is a box, or with
// `round` a ball. With mixed = 1 the box is of hexahedra, and with 2 one outer face is of
// quadrilaterals. Both bring pyramids.
SetFactory("OpenCASCADE");
DefineConstant[ flat = 1, round = 0, mixed = 0, h = 0.15 ];
Mesh.MeshSizeMax = h;
Mesh.MeshSizeMin = h;
If (flat)
  Rectangle(1) = {0, 0, 0, 1, 1};
  Rectangle(2) = {0.25, 0.25, 0, 0.5, 0.5};
  Point(20) = {0.9, 0.9, 0};
  Line(20) = {7, 20};
  BooleanFragments{ Surface{1, 2}; Curve{20}; Delete; }{}
  inner[] = Surface In BoundingBox{0.2, 0.2, -1, 0.8, 0.8, 1};
  box[] = Abs(Boundary{ Surface{inner[]}; });
  outer[] = Surface{:};
  outer[] -= inner[];
  Physical Surface("inner") = inner[];
  Physical Surface("outer") = outer[];
  Physical Curve("lid") = {-box[0]};
  Physical Curve("tray") = {box[1], -box[2], box[3]};
  Physical Curve("fin") = Curve In BoundingBox{0.7, 0.7, -1, 0.95, 0.95, 1};
Else
  Box(1) = {0, 0, 0, 1, 1, 1};
  If (round)
    Sphere(2) = {0.5, 0.5, 0.5, 0.28};
  Else
    Box(2) = {0.25, 0.25, 0.25, 0.5, 0.5, 0.5};
  EndIf
  BooleanFragments{ Volume{1, 2}; Delete; }{}
  inner[] = Volume In BoundingBox{0.1, 0.1, 0.1, 0.9, 0.9, 0.9};
  box[] = Abs(Boundary{ Volume{inner[]}; });
  lid = box[0];
  Physical Volume("all") = Volume{:};
  Physical Surface("lid") = {-lid};
  box[] -= lid;
  If (round)
    box[] = lid;
  EndIf
  Physical Surface("tray") = box[];
  If (mixed == 1)
    quads[] = {lid, box[]};
    Transfinite Volume{inner[]};
  Else
    quads[] = Surface In BoundingBox{-1, -1, -1, 0.1, 2, 2};
  EndIf
  If (mixed)
    Transfinite Curve{Abs(Boundary{ Surface{quads[]}; })} = 2 + mixed;
    Transfinite Surface{quads[]};
    Recombine Surface{quads[]};
  EndIf
EndIf
