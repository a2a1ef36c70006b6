"""The quantities that claims measure: for each, its protocol, its notation and its figures."""
