"""The search for a fault that defeats a written procedure, in any job."""
