"""Rules that choose a test without searching."""
