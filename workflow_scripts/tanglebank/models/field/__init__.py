"""The model behind `field`: interacting species on smooth landscapes. See docs/field.md."""
