// One period of a slab, in hexahedra: along z a layer, air, the slab, air and a layer.
DefineConstant[ period = 200, thickness = 220 ];
Point(1) = {0, 0, 0};
Extrude {period, 0, 0} { Point{1}; Layers{1}; }
out[] = Extrude {0, period, 0} { Curve{1}; Layers{1}; Recombine; };

heights[] = {600, 200, 200, thickness, 200, 200, 600};
cells[] = {3, 1, 1, 3, 1, 1, 3};
face = out[1];
For i In {0:6}
  out[] = Extrude {0, 0, heights[i]} { Surface{face}; Layers{cells[i]}; Recombine; };
  face = out[0];
  tops[i] = face;
  volumes[i] = out[1];
  ymin[i] = out[2];
  xmax[i] = out[3];
  ymax[i] = out[4];
  xmin[i] = out[5];
EndFor
Physical Volume("layer") = {volumes[{0, 6}]};
Physical Volume("air") = {volumes[{1, 2, 4, 5}]};
Physical Volume("slab") = {volumes[3]};
Physical Surface("before") = {tops[1]};
Physical Surface("behind") = {tops[4]};
Physical Surface("xmin") = {xmin[]};
Physical Surface("xmax") = {xmax[]};
Physical Surface("ymin") = {ymin[]};
Physical Surface("ymax") = {ymax[]};
