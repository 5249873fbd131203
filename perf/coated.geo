// A metal wire in a dielectric coat, in a square of air within a matched layer.
SetFactory("OpenCASCADE");
Disk(1) = {0, 0, 0, 0.3};
Disk(2) = {0, 0, 0, 1};
Rectangle(3) = {-2.5, -2.5, 0, 5, 5};
Rectangle(4) = {-3, -3, 0, 6, 6};
BooleanFragments{ Surface{:}; Delete; }{}
wire[] = Surface In BoundingBox{-0.4, -0.4, -1, 0.4, 0.4, 1};
coat[] = Surface In BoundingBox{-1.1, -1.1, -1, 1.1, 1.1, 1};
air[] = Surface In BoundingBox{-2.6, -2.6, -1, 2.6, 2.6, 1};
layer[] = Surface{:};
layer[] -= air[];
air[] -= coat[];
coat[] -= wire[];
Physical Surface("wire") = wire[];
Physical Surface("coat") = coat[];
Physical Surface("air") = air[];
Physical Surface("layer") = layer[];
