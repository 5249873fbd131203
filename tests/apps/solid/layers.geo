// A column of two unit cubes, each in two hexahedra.
Point(1) = {0, 0, 0};
edge[] = Extrude {1, 0, 0} { Point{1}; Layers{1}; };
base[] = Extrude {0, 1, 0} { Curve{edge[1]}; Layers{1}; Recombine; };
lower[] = Extrude {0, 0, 1} { Surface{base[1]}; Layers{2}; Recombine; };
upper[] = Extrude {0, 0, 1} { Surface{lower[0]}; Layers{2}; Recombine; };
Physical Volume("lower") = {lower[1]};
Physical Volume("upper") = {upper[1]};
Physical Surface("top") = {upper[0]};
Physical Surface("joint") = {lower[0]};
