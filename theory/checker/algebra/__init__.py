"""A normal form for terms, and the signs that can be read off it."""
