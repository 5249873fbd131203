// A dipole of two square bars along z, with a strip across its gap and a block on each side of it,
// in hexahedra. Lengths are in units of the dipole's.
DefineConstant[ bar = 0.12, gap = 0.1, near = 0.3, far = 0.7, air = 1.5, layer = 3, layer_cells = 2 ];

xs[] = {bar, near, far, air};
ys[] = {bar, near, far, air};
zs[] = {gap, 0.5, 0.75, air};
For i In {1:layer_cells}
  xs[] += air + layer * i / layer_cells;
  ys[] += air + layer * i / layer_cells;
  zs[] += air + layer * i / layer_cells;
EndFor
x[] = {}; y[] = {}; z[] = {};
For i In {#xs[] - 1:0:-1}
  x[] += -xs[i]; y[] += -ys[i]; z[] += -zs[i];
EndFor
x[] += {xs[]}; y[] += {0, ys[]}; z[] += zs[];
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
arms[] = Volume In BoundingBox {-bar - e, -bar - e, gap - e, bar + e, bar + e, 0.5 + e};
arms[] += Volume In BoundingBox {-bar - e, -bar - e, -0.5 - e, bar + e, bar + e, -gap + e};
blocks[] = Volume In BoundingBox {near - e, -near - e, -0.5 - e, far + e, near + e, 0.5 + e};
blocks[] += Volume In BoundingBox {-far - e, -near - e, -0.5 - e, -near + e, near + e, 0.5 + e};
inside[] = Volume In BoundingBox {-air - e, -air - e, -air - e, air + e, air + e, air + e};
outside[] = Volume{:};
outside[] -= {inside[]};
Physical Surface("around") = CombinedBoundary{ Volume{inside[]}; };
Physical Surface("skin") = CombinedBoundary{ Volume{blocks[]}; };
Physical Surface("feed") = Surface In BoundingBox {-bar - e, -e, -gap - e, bar + e, e, gap + e};
inside[] -= {arms[], blocks[]};
Physical Volume("arms") = {arms[]};
Physical Volume("blocks") = {blocks[]};
Physical Volume("air") = {inside[]};
Physical Volume("layer") = {outside[]};
