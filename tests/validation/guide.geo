// A square guide along x, one brick across: `left` from 0 to 2, and `right` from 2 to 3.
// The right has shorter bricks, for the shorter waves of a dielectric.
width = 0.125;
Point(1) = {0, 0, 0};
edge[] = Extrude {0, width, 0} { Point{1}; Layers{1}; };
start[] = Extrude {0, 0, width} { Curve{edge[1]}; Layers{1}; };
left[] = Extrude {2, 0, 0} { Surface{start[1]}; Layers{16}; };
right[] = Extrude {1, 0, 0} { Surface{left[0]}; Layers{16}; };

Physical Volume("left") = {left[1]};
Physical Volume("right") = {right[1]};
Physical Surface("entry") = {start[1]};
Physical Surface("middle") = {left[0]};
Physical Surface("exit") = {right[0]};
Physical Surface("plates") = {Surface In BoundingBox{-1, -0.01, -1, 4, 0.01, 1},
                              Surface In BoundingBox{-1, width - 0.01, -1, 4, 1, 1}};
