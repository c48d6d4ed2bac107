"""Drawing that needs nothing but tables: the shared look, SVG, and a graph of edges."""
