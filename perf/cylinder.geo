// The cavity of cylinder.lua, about the z axis and centred on the origin.
SetFactory("OpenCASCADE");
DefineConstant[ radius = 2.74, height = 5.48 ];
Cylinder(1) = {0, 0, -height / 2, 0, 0, height, radius};
Physical Volume("filling") = {1};
