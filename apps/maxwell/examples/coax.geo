// The cross-section of a coaxial line, for coax.lua. With no volume, it is meshed in 2D.
SetFactory("OpenCASCADE");

// mesh.parameters in the case overrides these.
DefineConstant[ inner = 1.52, outer = 3.5 ];

Disk(1) = {0, 0, 0, outer};
Disk(2) = {0, 0, 0, inner};
BooleanDifference(3) = { Surface{1}; Delete; }{ Surface{2}; Delete; };

Physical Surface("air") = {3};
Physical Curve("conductors") = Boundary{ Surface{3}; };
