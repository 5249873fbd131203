// A length of coaxial line along z, for line.lua.
SetFactory("OpenCASCADE");

// mesh.parameters in the case overrides these.
DefineConstant[ inner = 1.52, outer = 3.5, length = 30 ];

Disk(1) = {0, 0, 0, outer};
Disk(2) = {0, 0, 0, inner};
BooleanDifference(3) = { Surface{1}; Delete; }{ Surface{2}; Delete; };
Mesh.MinimumCirclePoints = 12;

// The field changes slowly along the line, so the cells are long prisms.
line[] = Extrude {0, 0, length} { Surface{3}; Layers{Ceil(length / 5)}; Recombine; };

Physical Volume("air") = {line[1]};
Physical Surface("in") = {3};
Physical Surface("out") = {line[0]};
