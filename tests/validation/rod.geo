// A rod of radius 1 within three circles, a square frame and a layer.
SetFactory("OpenCASCADE");
DefineConstant[ h = 0.3 ];
Mesh.MeshSizeMax = h;
Mesh.MeshSizeMin = h;
For i In {0:3}
  Disk(1 + i) = {0, 0, 0, 1 + i / 4};
EndFor
Rectangle(5) = {-2, -2, 0, 4, 4};
Rectangle(6) = {-3, -3, 0, 6, 6};
BooleanFragments{ Surface{:}; Delete; }{}
names[] = Str("skin", "near", "middle", "far", "frame");
For i In {0:4}
  r = 1.05 + i / 4;
  Physical Curve(Str(names[i])) = Abs(CombinedBoundary{ Surface{Surface In BoundingBox{-r, -r, -1, r, r, 1}}; });
EndFor
inner[] = Surface In BoundingBox{-2.1, -2.1, -1, 2.1, 2.1, 1};
rod[] = Surface In BoundingBox{-1.1, -1.1, -1, 1.1, 1.1, 1};
layer[] = Surface{:};
layer[] -= inner[];
inner[] -= rod[];
Physical Surface("rod") = rod[];
Physical Surface("air") = inner[];
Physical Surface("layer") = layer[];
