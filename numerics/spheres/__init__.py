"""Points and harmonics of spheres."""
