// A cube from -1 to 2 in 5 x 5 x 5 hexahedra, within a layer that is two cells thick.
SetFactory("OpenCASCADE");
x[] = {-2.2, -1, 2, 3.2};
For n In {0:26}
  i = n % 3; j = Floor(n / 3) % 3; k = Floor(n / 9);
  Box(1 + n) = {x[i], x[j], x[k], x[i + 1] - x[i], x[j + 1] - x[j], x[k + 1] - x[k]};
EndFor
BooleanFragments{ Volume{:}; Delete; }{}
inner[] = Volume In BoundingBox{-1.1, -1.1, -1.1, 2.1, 2.1, 2.1};
layer[] = Volume{:};
layer[] -= inner[];
edges[] = Curve{:};
For n In {0:#edges[] - 1}
  b[] = BoundingBox Curve{edges[n]};
  Transfinite Curve{edges[n]} = 1 + Round((b[3] + b[4] + b[5] - b[0] - b[1] - b[2]) / 0.6);
EndFor
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};
Physical Volume("air") = inner[];
Physical Volume("layer") = layer[];
Physical Surface("frame") = Abs(Boundary{ Volume{inner[]}; });
