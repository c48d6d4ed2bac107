"""A method turns Problems into Fits. It sees no file, no workflow and no truth."""

from tanglebank.methods.method import (
    DataSetMethod,
    GenerativeMethod,
    JointRegression,
    Method,
    NetworkMethod,
    RegressionMethod,
    StagedMethod,
    TargetMethod,
    WholeDataMethod,
)
from tanglebank.methods.registry import METHODS, method_class

__all__ = [
    "METHODS",
    "DataSetMethod",
    "GenerativeMethod",
    "JointRegression",
    "Method",
    "NetworkMethod",
    "RegressionMethod",
    "StagedMethod",
    "TargetMethod",
    "WholeDataMethod",
    "method_class",
]
