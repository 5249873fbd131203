// A unit cube whose cells shrink towards the origin, beside a thin film that is full of slivers.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
Box(2) = {1, 0, 0, 0.03, 1, 1};
BooleanFragments{Volume{1, 2}; Delete;}{}
MeshSize{PointsOf{Volume{:};}} = 0.9;
MeshSize{Point In BoundingBox{-0.1, -0.1, -0.1, 0.1, 0.1, 0.1}} = 0.1;

Physical Volume("bulk") = {1};
Physical Volume("film") = {2};
Physical Surface("top") = {Surface In BoundingBox{-1, -1, 0.9, 2, 2, 2}};
