"""Flowcharts of bounded length: building one from a policy, and making one shorter."""
