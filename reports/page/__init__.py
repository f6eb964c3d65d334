"""Self-contained HTML pages: the report of a comparison, and the test card of a plan."""
