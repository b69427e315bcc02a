"""Continuous recordings, classified a window at a time."""

from .classifier import Stream, WindowedClassifier

__all__ = ["Stream", "WindowedClassifier"]
