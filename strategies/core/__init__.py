"""What all solvers share: policies, flowcharts and their costs, samples, and the driver."""
