"""The solver of `kinetic`: production less decay, integrated between samples."""
