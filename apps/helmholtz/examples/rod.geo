// A round rod in a square of air, within a matched layer, for rod.lua.
SetFactory("OpenCASCADE");

// mesh.parameters in the case overrides these. With quads = 1 the cells are quadrilaterals.
DefineConstant[ radius = 1, half = 2, thickness = 1, quads = 0 ];

outer = half + thickness;
Disk(1) = {0, 0, 0, radius};
Rectangle(2) = {-half, -half, 0, 2 * half, 2 * half};
Rectangle(3) = {-outer, -outer, 0, 2 * outer, 2 * outer};
BooleanFragments{ Surface{:}; Delete; }{}

r = (radius + half) / 2;
s = (half + outer) / 2;
rod[] = Surface In BoundingBox{-r, -r, -1, r, r, 1};
air[] = Surface In BoundingBox{-s, -s, -1, s, s, 1};
layer[] = Surface{:};
layer[] -= air[];
air[] -= rod[];
Physical Surface("rod") = rod[];
Physical Surface("air") = air[];
Physical Surface("layer") = layer[];

If (quads)
  // This way of recombining leaves no triangle.
  Mesh.RecombinationAlgorithm = 3;
  Recombine Surface{:};
EndIf
