"""Whether one function refines another for a whole wave."""
