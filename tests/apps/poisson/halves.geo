// The box [0, 2] x [0, 1] x [0, 1] in two halves, with the sheet between them and both ends named.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
Box(2) = {1, 0, 0, 1, 1, 1};
Coherence;
e = 0.01;
Physical Volume("left") = Volume In BoundingBox{-e, -e, -e, 1 + e, 1 + e, 1 + e};
Physical Volume("right") = Volume In BoundingBox{1 - e, -e, -e, 2 + e, 1 + e, 1 + e};
Physical Surface("inlet") = Surface In BoundingBox{-e, -e, -e, e, 1 + e, 1 + e};
Physical Surface("sheet") = Surface In BoundingBox{1 - e, -e, -e, 1 + e, 1 + e, 1 + e};
Physical Surface("outlet") = Surface In BoundingBox{2 - e, -e, -e, 2 + e, 1 + e, 1 + e};
Mesh.MeshSizeMin = 0.7;
