// Air and glass side by side, with a metal block across their interface and two sheets in the air.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
Box(2) = {1, 0, 0, 0.6, 1, 1};
Box(3) = {0.7, 0, 0, 0.6, 0.4, 0.5};
Rectangle(100) = {0, 0.5, 0.5, 0.5, 0.5};
BooleanFragments{Volume{1:3}; Surface{100}; Delete;}{}
MeshSize{PointsOf{Volume{:};}} = 0.9;

metal[] = Volume In BoundingBox{0.6, -1, -1, 1.4, 0.5, 0.6};
air[] = Volume In BoundingBox{-1, -1, -1, 1.1, 2, 2};
air[] -= metal[];
interface[] = Surface In BoundingBox{0.9, -1, -1, 1.1, 2, 2};
interface[] -= Surface In BoundingBox{0.9, -1, -1, 1.1, 0.5, 0.6};

Physical Volume("metal") = {metal[]};
Physical Volume("air") = {air[]};
all[] = Volume{:};
all[] -= metal[];
all[] -= air[];
Physical Volume("glass") = {all[]};
Physical Surface("sheet") = {Surface In BoundingBox{-1, 0.4, 0.4, 0.6, 2, 0.6}};
Physical Surface("interface") = {interface[]};
Physical Surface("end") = {Surface In BoundingBox{1.5, -1, -1, 2, 2, 2}};
Physical Surface("top") = {Surface In BoundingBox{-1, -1, 0.9, 2, 2, 2}};
