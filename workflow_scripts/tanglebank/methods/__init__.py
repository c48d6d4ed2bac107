"""A method turns Problems into Fits. It sees no file, no workflow and no truth."""

from tanglebank.methods.method import Method, NetworkMethod, TargetMethod
from tanglebank.methods.registry import METHODS, method_class

__all__ = ["METHODS", "Method", "NetworkMethod", "TargetMethod", "method_class"]
