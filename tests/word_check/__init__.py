"""Measures the check on words. It is no part of the tests, since it needs a model."""
