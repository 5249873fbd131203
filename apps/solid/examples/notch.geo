// A square of 1 mm, slit from its left edge to its middle, as one layer of hexahedra.
// The cells are small along the line that the crack should take.
DefineConstant[ cells = 30 ]; // from the slit's tip to the right edge
mouth = 0.001;                // half the slit's opening

Point(1) = {0, -0.5, 0};
Point(2) = {0.5, -0.5, 0};
Point(3) = {1, -0.5, 0};
Point(4) = {0, -mouth, 0};
Point(5) = {0.5, 0, 0};
Point(6) = {1, 0, 0};
Point(7) = {0, mouth, 0};
Point(8) = {0, 0.5, 0};
Point(9) = {0.5, 0.5, 0};
Point(10) = {1, 0.5, 0};

// Lines lead away from the tip, so that one progression serves each set.
Line(1) = {2, 1};  Line(2) = {5, 4};  Line(3) = {5, 7};  Line(4) = {9, 8};
Line(5) = {2, 3};  Line(6) = {5, 6};  Line(7) = {9, 10};
Line(8) = {4, 1};  Line(9) = {5, 2};  Line(10) = {6, 3};
Line(11) = {7, 8}; Line(12) = {5, 9}; Line(13) = {6, 10};
Transfinite Curve{1:4} = cells / 5 + 1 Using Progression 2 ^ (24 / cells);
Transfinite Curve{5:7} = cells + 1;
Transfinite Curve{8:13} = cells / 3 + 1 Using Progression 2 ^ (18 / cells);

Curve Loop(1) = {-1, -9, 2, 8};
Curve Loop(2) = {5, -10, -6, 9};
Curve Loop(3) = {-3, 12, 4, -11};
Curve Loop(4) = {6, 13, -7, -12};
For i In {1:4}
  Plane Surface(i) = {i};
EndFor
Transfinite Surface{1:4};
Recombine Surface{1:4};

Extrude {0, 0, 0.1} { Surface{1:4}; Layers{1}; Recombine; }
e = 1e-6;
Physical Volume("plate") = Volume{:};
Physical Surface("bottom") = Surface In BoundingBox{-e, -0.5 - e, -e, 1 + e, -0.5 + e, 1};
Physical Surface("top") = Surface In BoundingBox{-e, 0.5 - e, -e, 1 + e, 0.5 + e, 1};
Physical Surface("flats") = {1:4, Surface In BoundingBox{-e, -1, 0.1 - e, 1 + e, 1, 1}};
