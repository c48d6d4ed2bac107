"""How well inferred networks match true ones."""
