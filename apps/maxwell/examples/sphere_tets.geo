// Tetrahedra, to copy for any shape: a ball, inside the surface that the wave enters by,
// inside a box of air, inside the matched layer.
SetFactory("OpenCASCADE");
DefineConstant[ radius = 1 ];
DefineConstant[ gap = 0.3 * radius, layer = 0.8 * radius ];

half = radius + 2 * gap;
Sphere(1) = {0, 0, 0, radius};
Sphere(2) = {0, 0, 0, radius + gap};
Box(3) = {-half, -half, -half, 2 * half, 2 * half, 2 * half};
Box(4) = {-half - layer, -half - layer, -half - layer, 2 * (half + layer), 2 * (half + layer), 2 * (half + layer)};
BooleanFragments{ Volume{:}; Delete; }{}

// Fragmenting renumbers, so find each part by a box that just holds it.
r = radius + gap / 2;
ball[] = Volume In BoundingBox{-r, -r, -r, r, r, r};
r = radius + 1.5 * gap;
lit[] = Volume In BoundingBox{-r, -r, -r, r, r, r};
r = half + layer / 2;
air[] = Volume In BoundingBox{-r, -r, -r, r, r, r};
outer[] = Volume{:};
outer[] -= air[];
air[] -= ball[];
Physical Volume("ball") = ball[];
Physical Volume("air") = air[];
Physical Volume("layer") = outer[];
Physical Surface("around") = Abs(CombinedBoundary{ Volume{lit[]}; });
