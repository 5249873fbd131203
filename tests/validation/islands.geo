// Two squares that do not touch.
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 1, 1};
Rectangle(2) = {2, 0, 0, 1, 1};
Physical Surface("near") = {1};
Physical Surface("far") = {2};
Physical Curve("ground") = {4};
