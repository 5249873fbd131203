// The unit square, as triangles that are each split in three quadrilaterals.
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 1, 1};
Mesh.SubdivisionAlgorithm = 1;
