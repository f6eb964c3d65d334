"""Jobs on a D-matrix whose tests may err and be repeated: naming the fault, or mending it."""
