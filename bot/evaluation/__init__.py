"""Tests a model on scripted conversations, each in a throwaway sample shop."""
