// A unit cube of cells of one size, and in its middle a cube that has 1% of the cells, 16 times smaller.
// Between the two, the size grows as the distance from the small cube.
If (!Exists(size)) size = 0.1; EndIf
SetFactory("OpenCASCADE");
side = 0.01^(1 / 3) / 16;
low = 0.5 - side / 2;
Box(1) = {0, 0, 0, 1, 1, 1};
Box(2) = {low, low, low, side, side, side};
BooleanDifference(3) = { Volume{1}; Delete; }{ Volume{2}; };
Coherence;
Field[1] = MathEval;
Field[1].F = Sprintf("min(%g, %g + max(0, max(abs(x - 0.5), abs(y - 0.5), abs(z - 0.5)) - %g))", size, size / 16, side / 2);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
Physical Volume("speck") = {2};
Physical Volume("air") = {3};
