"""Regulators with latent activities, for whole transcriptomes. See docs/regulon.md."""
