"""Claims, evidence and results, as data."""
