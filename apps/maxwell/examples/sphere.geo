// A sphere in hexahedra, which a processor solves several times faster than sphere_tets.geo: a cube,
// three shells around it, and the matched layer. `cells` is their number along an edge of the cube,
// `skin_cells` that from the cube to the sphere, and `layer_cells` that across the layer.
DefineConstant[ radius = 1, cells = 3, skin_cells = 1, layer_cells = 1 ];
DefineConstant[ core = 0.36, gap = 0.3, margin = 0.35, layer = 0.8 ]; // in radii
Mesh.ScalingFactor = radius;

// Nested surface s has its corners at reach[s] along each axis.
// They are the cube, the sphere, a sphere for the wave and the monitor, and the box.
half = 1 + gap + margin;
reach[] = {core, 1 / Sqrt(3), (1 + gap) / Sqrt(3), half};
x[] = {-1, 1, 1, -1, -1, 1, 1, -1};
y[] = {-1, -1, 1, 1, -1, -1, 1, 1};
z[] = {-1, -1, -1, -1, 1, 1, 1, 1};
// The corners of a cube's edges, and the edges around its faces, numbered from 1.
from[] = {1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4};
to[] = {2, 3, 4, 1, 6, 7, 8, 5, 5, 6, 7, 8};
around[] = {1, 2, 3, 4,  5, 6, 7, 8,  1, 10, -5, -9,  2, 11, -6, -10,  3, 12, -7, -11,  4, 9, -8, -12};

// Surface s numbers its entities from 100 s, and those that join it to the one inside from 100 s + 50.
Point(1000) = {0, 0, 0};
For s In {0:3}
  n = 100 * s;
  round = s == 1 || s == 2;
  For i In {0:7}
    Point(n + i + 1) = {reach[s] * x[i], reach[s] * y[i], reach[s] * z[i]};
    If (s > 0)
      Line(n + 51 + i) = {n - 99 + i, n + i + 1};
      Transfinite Curve{n + 51 + i} = (s == 1 ? skin_cells : 1) + 1;
    EndIf
  EndFor
  For i In {0:11}
    If (round)
      Circle(n + i + 1) = {n + from[i], 1000, n + to[i]};
    Else
      Line(n + i + 1) = {n + from[i], n + to[i]};
    EndIf
    Transfinite Curve{n + i + 1} = cells + 1;
    If (s > 0)
      Curve Loop(n + 51 + i) = {n - 99 + i, n + 50 + to[i], -(n + i + 1), -(n + 50 + from[i])};
      Surface(n + 51 + i) = {n + 51 + i};
    EndIf
  EndFor
  For i In {0:5}
    For j In {0:3}
      edge = around[4 * i + j];
      loop[j] = edge + n * edge / Abs(edge);
      walls[j] = n + 50 + Abs(edge);
    EndFor
    Curve Loop(n + i + 1) = {loop[]};
    If (round)
      Surface(n + i + 1) = {n + i + 1} In Sphere {1000};
    Else
      Surface(n + i + 1) = {n + i + 1};
    EndIf
    If (s > 0)
      Surface Loop(n + i + 1) = {n - 99 + i, n + i + 1, walls[]};
      Volume(n + i + 1) = {n + i + 1};
    EndIf
  EndFor
EndFor
Surface Loop(1) = {1:6};
Volume(1) = {1};
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};
Physical Volume("ball") = {1, 101:106};
Physical Volume("air") = {201:206, 301:306};
Physical Surface("around") = {201:206};

// The layer grows along one axis at a time, from all the faces in the box's plane.
inner[] = Volume{:};
far = half + 2 * layer;
For axis In {0:2}
  For side In {-1:1:2}
    low[] = {-far, -far, -far};
    high[] = {far, far, far};
    step[] = {0, 0, 0};
    low[axis] = side * half - 1e-6;
    high[axis] = side * half + 1e-6;
    step[axis] = side * layer;
    faces[] = Surface In BoundingBox {low[0], low[1], low[2], high[0], high[1], high[2]};
    Extrude {step[0], step[1], step[2]} { Surface{faces[]}; Layers{layer_cells}; Recombine; }
  EndFor
EndFor
outer[] = Volume{:};
outer[] -= {inner[]};
Physical Volume("layer") = {outer[]};
