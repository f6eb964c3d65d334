"""Jobs on a circuit that is known to be open: finding the switches to blame, or restoring it."""
