// A rod of radius 1 at the origin, in a round layer that has another centre.
SetFactory("OpenCASCADE");
DefineConstant[ stretch = 1 ];
Disk(1) = {0, 0, 0, 1};
Disk(2) = {0.1, -0.05, 0, 2.1 * stretch, 2.1};
Disk(3) = {0.1, -0.05, 0, 3.1 * stretch, 3.1};
BooleanFragments{ Surface{:}; Delete; }{}
rod[] = Surface In BoundingBox{-1.2, -1.2, -1, 1.2, 1.2, 1};
air[] = Surface In BoundingBox{-9, -2.6, -1, 9, 2.6, 1};
layer[] = Surface{:};
layer[] -= air[];
air[] -= rod[];
Physical Surface("rod") = rod[];
Physical Surface("air") = air[];
Physical Surface("layer") = layer[];
Physical Curve("skin") = Boundary{ Surface{rod[]}; };
