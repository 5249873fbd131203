// A row of lines on a membrane, in a box of air within a matched layer, for grating.lua. In nm.
SetFactory("OpenCASCADE");

// mesh.parameters in the case overrides these.
DefineConstant[ lines = 5, pitch = 600, width = 240, height = 150, membrane = 200, gap = 400, thickness = 600 ];

half = lines * pitch / 2;
For i In {1:lines}
  Rectangle(i) = {(i - 0.5) * pitch - half - width / 2, 0, 0, width, height};
EndFor
Rectangle(lines + 1) = {-half, -membrane, 0, 2 * half, membrane};
For i In {0:1}
  m = gap + i * thickness;
  Rectangle(lines + 2 + i) = {-half - m, -membrane - m, 0, 2 * (half + m), membrane + height + 2 * m};
EndFor
BooleanFragments{ Surface{:}; Delete; }{}

m = gap + 1;
bars[] = Surface In BoundingBox{-half, -1, -1, half, height + 1, 1};
film[] = Surface In BoundingBox{-half - 1, -membrane - 1, -1, half + 1, 1, 1};
air[] = Surface In BoundingBox{-half - m, -membrane - m, -1, half + m, height + m, 1};
layer[] = Surface{:};
layer[] -= air[];
air[] -= bars[];
air[] -= film[];
Physical Surface("lines") = bars[];
Physical Surface("membrane") = film[];
Physical Surface("air") = air[];
Physical Surface("layer") = layer[];

// The wavelength is shortest in the lines, and the field is singular at their corners.
MeshSize{ PointsOf{ Surface{bars[]}; } } = width / 5;
