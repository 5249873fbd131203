// A square or cube in a matched layer, which is cut only where the substrate runs through it.
// The substrate lies below y = -0.2 * half. In 3D, `thinner` draws two shells of that thickness, of which the
// layer is one or both. Gmsh then gives both layers the same cells inside them.
SetFactory("OpenCASCADE");
DefineConstant[ flat = 1, half = 1, thickness = 0.75, quads = 0, round = 0, fine = 0, thinner = 0 ];
far = half + thickness;
near = half + 1e-3;
If (flat)
  Rectangle(1) = {-half, -half, 0, 2 * half, 2 * half};
  If (round)
    Disk(2) = {0, 0, 0, Sqrt(2) * half + thickness};
    Rectangle(3) = {-half, -half, 0, 2 * half, 0.8 * half};
  Else
    Rectangle(2) = {-far, -far, 0, 2 * far, 2 * far};
    Rectangle(3) = {-far, -far, 0, 2 * far, far - 0.2 * half};
  EndIf
  BooleanFragments{ Surface{:}; Delete; }{}
  outer[] = Surface{:};
  air[] = Surface In BoundingBox{-near, -near, -1, near, near, 1};
  under[] = Surface In BoundingBox{-near, -near, -1, near, -0.19 * half, 1};
  outer[] -= air[];
  air[] -= under[];
  Physical Surface("air") = air[];
  Physical Surface("substrate") = under[];
  Physical Surface("layer") = outer[];
  If (quads)
    Recombine Surface{:};
  EndIf
Else
  Box(1) = {-half, -half, -half, 2 * half, 2 * half, 2 * half};
  end = thinner ? half + 2 * thinner : far;
  seam = half + thinner;
  Box(2) = {-end, -end, -end, 2 * end, 2 * end, 2 * end};
  Box(3) = {-end, -end, -end, 2 * end, end - 0.2 * half, 2 * end};
  If (thinner)
    Box(4) = {-seam, -seam, -seam, 2 * seam, 2 * seam, 2 * seam};
  EndIf
  BooleanFragments{ Volume{:}; Delete; }{}
  outer[] = Volume In BoundingBox{-far - 1e-3, -far - 1e-3, -far - 1e-3, far + 1e-3, far + 1e-3, far + 1e-3};
  air[] = Volume In BoundingBox{-near, -near, -near, near, near, near};
  under[] = Volume In BoundingBox{-near, -near, -near, near, -0.19 * half, near};
  outer[] -= air[];
  air[] -= under[];
  Physical Volume("air") = air[];
  Physical Volume("substrate") = under[];
  Physical Volume("layer") = outer[];
EndIf
// Small cells at a corner of the layer's inner wall.
If (fine > 0)
  MeshSize{ Point In BoundingBox{-near, -near, -near, -0.9 * half, -0.9 * half, 1e-3} } = fine;
EndIf
