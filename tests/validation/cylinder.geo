// The cavity of Palace's cylinder example, in centimetres.
SetFactory("OpenCASCADE");
Cylinder(1) = {0, 0, 0, 0, 0, 5.48, 2.74};
