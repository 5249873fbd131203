// A disc of quadrilaterals, with triangles where no two of them make a good one.
SetFactory("OpenCASCADE");
Disk(1) = {0, 0, 0, 1};
Mesh.RecombinationAlgorithm = 0;
Recombine Surface{1};
