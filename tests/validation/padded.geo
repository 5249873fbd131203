// The unit cube and a layer as thick around it, in hexahedra of half that size.
SetFactory("OpenCASCADE");
For n In {0:26}
  i = n % 3; j = Floor(n / 3) % 3; k = Floor(n / 9);
  Box(1 + n) = {i - 1, j - 1, k - 1, 1, 1, 1};
EndFor
BooleanFragments{ Volume{:}; Delete; }{}
inner[] = Volume In BoundingBox{-0.1, -0.1, -0.1, 1.1, 1.1, 1.1};
layer[] = Volume{:};
layer[] -= inner[];
Transfinite Curve{:} = 3;
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};
Physical Volume("air") = inner[];
Physical Volume("layer") = layer[];
Physical Surface("frame") = Abs(Boundary{ Volume{inner[]}; });
