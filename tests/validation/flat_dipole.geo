// A dipole in the plane: two bars along y with a port across their gap, a disc on each side, and a
// square matched layer. Lengths are in units of the dipole's.
SetFactory("OpenCASCADE");
DefineConstant[ bar = 0.12, gap = 0.1, air = 3, layer = 4, fine = 0.2 ];

Rectangle(1) = {-air - layer, -air - layer, 0, 2 * (air + layer), 2 * (air + layer)};
Rectangle(2) = {-air, -air, 0, 2 * air, 2 * air};
Rectangle(3) = {-bar, gap, 0, 2 * bar, 0.5 - gap};
Rectangle(4) = {-bar, -0.5, 0, 2 * bar, 0.5 - gap};
Disk(5) = {0.7, 0, 0, 0.3};
Disk(6) = {-0.7, 0, 0, 0.3};
Point(101) = {0, -gap, 0};
Point(102) = {0, gap, 0};
Line(101) = {101, 102};
BooleanFragments{ Surface{:}; Delete; }{ Curve{101}; Delete; }

e = 1e-3;
arms[] = Surface In BoundingBox {-bar - e, -0.5 - e, -e, bar + e, 0.5 + e, e};
blocks[] = Surface In BoundingBox {-1 - e, -0.3 - e, -e, 1 + e, 0.3 + e, e};
inside[] = Surface In BoundingBox {-air - e, -air - e, -e, air + e, air + e, e};
outside[] = Surface{:};
outside[] -= {inside[]};
around[] = Curve In BoundingBox {-air - e, -air - e, -e, air + e, air + e, e};
around[] -= Curve In BoundingBox {-2, -2, -e, 2, 2, e};
inside[] -= {arms[], blocks[]};
Physical Surface("arms") = {arms[]};
Physical Surface("blocks") = {blocks[]};
Physical Surface("air") = {inside[]};
Physical Surface("layer") = {outside[]};
Physical Curve("around") = {around[]};
Physical Curve("skin") = Boundary{ Surface{blocks[]}; };
Physical Curve("feed") = Curve In BoundingBox {-e, -gap - e, -e, e, gap + e, e};

MeshSize{ Point{:} } = layer / 2;
MeshSize{ PointsOf{ Surface{blocks[]}; } } = 0.25;
MeshSize{ PointsOf{ Surface{arms[]}; } } = fine;
