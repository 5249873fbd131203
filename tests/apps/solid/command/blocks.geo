// Four hexahedra in a row along x, in two volumes. With loose = 1 a fifth lies apart from them.
DefineConstant[loose = 0];
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
Box(2) = {1, 0, 0, 1, 1, 1};
Box(3) = {2, 0, 0, 1, 1, 1};
Box(4) = {3, 0, 0, 1, 1, 1};
Coherence;
If (loose)
  Box(5) = {7, 0, 0, 1, 1, 1};
EndIf
Transfinite Curve{:} = 2;
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};
e = 0.01;
Physical Volume("left") = {1};
Physical Volume("right") = Volume In BoundingBox{1 - e, -e, -e, 8 + e, 1 + e, 1 + e};
Physical Surface("wall") = Surface In BoundingBox{-e, -e, -e, e, 1 + e, 1 + e};
Physical Surface("sheet") = Surface In BoundingBox{1 - e, -e, -e, 1 + e, 1 + e, 1 + e};
Physical Surface("tip") = Surface In BoundingBox{4 - e, -e, -e, 4 + e, 1 + e, 1 + e};
