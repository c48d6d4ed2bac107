"""The one loop that runs every sampler, and the rule by which it stops."""
