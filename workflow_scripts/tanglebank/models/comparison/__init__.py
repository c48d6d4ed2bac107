"""The numerics of the comparison methods. They see arrays, and know nothing of options."""
