// A rectangular patch on a square board, in hexahedra that are graded towards the patch's edges.
// The ground is at z = 0 and covers the board. The feed is a strip across the substrate, `feed` from
// the patch's centre along -x. Lengths are in millimetres.
DefineConstant[ length = 16, width = 20, height = 3, board = 36, feed = 5, strip = 3 ];
// The cells at the patch's edges, the air around the board, and the matched layer.
DefineConstant[ edge = 1, margin = 10, layer = 14 ];

// The planes of the mesh. One cell lies between each two.
a = length / 2; b = width / 2; c = board / 2;
air = c + margin;
beyond[] = {c, air, air + layer / 2, air + layer};
along[] = {a - edge, a, a + edge, beyond[]};
across[] = {strip / 2, b - edge, b, b + edge, beyond[]};
x[] = {}; y[] = {};
For i In {#along[] - 1:0:-1}
  x[] += -along[i];
EndFor
For i In {#across[] - 1:0:-1}
  y[] += -across[i];
EndFor
x[] += {-feed, -feed + height, along[]};
y[] += across[];
top = height + margin;
z[] = {-margin - layer, -margin - layer / 2, -margin, 0, height - edge, height, height + edge, top,
       top + layer / 2, top + layer};

// The entities that start at point n are numbered 3 n + axis, or for a volume n.
step[] = {1, #x[], #x[] * #y[]};
For k In {0:#z[] - 1}
  For j In {0:#y[] - 1}
    For i In {0:#x[] - 1}
      n = 1 + i + step[1] * j + step[2] * k;
      Point(n) = {x[i], y[j], z[k]};
      behind[] = {i > 0, j > 0, k > 0};
      For u In {0:2}
        If (behind[u])
          Line(3 * (n - step[u]) + u) = {n - step[u], n};
        EndIf
      EndFor
      For w In {0:2}
        u = (w + 1) % 3; v = (w + 2) % 3; m = n - step[u] - step[v];
        If (behind[u] && behind[v])
          Curve Loop(3 * m + w) = {3 * m + u, 3 * (m + step[u]) + v, -3 * (m + step[v]) - u, -3 * m - v};
          Surface(3 * m + w) = {3 * m + w};
        EndIf
      EndFor
      If (i && j && k)
        m = n - step[0] - step[1] - step[2];
        Surface Loop(m) = {3 * m:3 * m + 2, 3 * (m + step[0]), 3 * (m + step[1]) + 1, 3 * (m + step[2]) + 2};
        Volume(m) = {m};
      EndIf
    EndFor
  EndFor
EndFor
Transfinite Curve{:} = 2;
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};

e = 1e-6;
substrate[] = Volume In BoundingBox {-c - e, -c - e, -e, c + e, c + e, height + e};
inside[] = Volume In BoundingBox {-air - e, -air - e, -margin - e, air + e, air + e, top + e};
outside[] = Volume{:};
outside[] -= {inside[]};
Physical Surface("around") = CombinedBoundary{ Volume{inside[]}; };
inside[] -= {substrate[]};
Physical Volume("substrate") = {substrate[]};
Physical Volume("air") = {inside[]};
Physical Volume("layer") = {outside[]};
Physical Surface("ground") = Surface In BoundingBox {-c - e, -c - e, -e, c + e, c + e, e};
Physical Surface("patch") = Surface In BoundingBox {-a - e, -b - e, height - e, a + e, b + e, height + e};
Physical Surface("feed") = Surface In BoundingBox {-feed - e, -strip / 2 - e, -e, -feed + e, strip / 2 + e, height + e};
