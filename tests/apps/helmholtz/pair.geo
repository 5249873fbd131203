// Two squares side by side. With mixed = 1 the right one has quadrilaterals.
SetFactory("OpenCASCADE");
DefineConstant[ mixed = 0 ];
Rectangle(1) = {0, 0, 0, 1, 1};
Rectangle(2) = {1, 0, 0, 1, 1};
BooleanFragments{ Surface{:}; Delete; }{}
Physical Surface("left") = {1};
Physical Surface("right") = {2};
If (mixed)
  Recombine Surface{2};
EndIf
