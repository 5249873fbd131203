// The unit cube, with a block in one corner.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
Box(2) = {0.6, 0, 0.6, 0.4, 0.4, 0.4};
BooleanFragments{ Volume{1, 2}; Delete; }{}
Physical Volume("block") = {2};
Physical Volume("air") = {3};
Mesh.MeshSizeMin = 0.6;
