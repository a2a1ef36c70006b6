"""Networks on the circle, through the arcs on which their neurons are active."""
