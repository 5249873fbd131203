// A disc, inside the circle that the wave enters by, inside a square of air, inside the matched layer.
SetFactory("OpenCASCADE");
Disk(1) = {0, 0, 0, 1};
Disk(2) = {0, 0, 0, 1.25};
Rectangle(3) = {-1.5, -1.5, 0, 3, 3};
Rectangle(4) = {-2.1, -2.1, 0, 4.2, 4.2};
BooleanFragments{ Surface{:}; Delete; }{}

rod[] = Surface In BoundingBox{-1.1, -1.1, -1, 1.1, 1.1, 1};
lit[] = Surface In BoundingBox{-1.4, -1.4, -1, 1.4, 1.4, 1};
air[] = Surface In BoundingBox{-1.6, -1.6, -1, 1.6, 1.6, 1};
outer[] = Surface{:};
outer[] -= air[];
air[] -= rod[];
Physical Surface("rod") = rod[];
Physical Surface("air") = air[];
Physical Surface("layer") = outer[];
Physical Curve("around") = Abs(CombinedBoundary{ Surface{lit[]}; });
