// A cylindrical cavity about the z axis, for pillbox.lua. kerf meshes it with curved cells.
SetFactory("OpenCASCADE");

// mesh.parameters in the case overrides these.
DefineConstant[ radius = 27.4, height = 20 ];

Cylinder(1) = {0, 0, 0, 0, 0, height, radius};

Physical Volume("filling") = {1};
Physical Surface("walls") = Boundary{ Volume{1}; };
