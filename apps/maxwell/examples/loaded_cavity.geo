// A rectangular cavity with a dielectric slab against one wall, for loaded_cavity.lua.
SetFactory("OpenCASCADE");

// mesh.parameters in the case overrides these.
DefineConstant[ a = 10, b = 8, d = 4, thickness = 3 ];

Box(1) = {0, 0, 0, thickness, b, d};
Box(2) = {thickness, 0, 0, a - thickness, b, d};

// Glues the two, so that their cells share the faces where they meet.
BooleanFragments{ Volume{1, 2}; Delete; }{}

Physical Volume("slab") = {1};
Physical Volume("air") = {2};
Physical Surface("walls") = CombinedBoundary{ Volume{1, 2}; };
