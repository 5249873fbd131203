// A unit cube around a ball, with no structure for a kernel to profit from.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
Sphere(2) = {0.45, 0.5, 0.55, 0.3};
BooleanDifference(3) = { Volume{1}; Delete; }{ Volume{2}; };
BooleanFragments{ Volume{2, 3}; Delete; }{}
Physical Volume("ball") = {2};
Physical Volume("air") = {3};
