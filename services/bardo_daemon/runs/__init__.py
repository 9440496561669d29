"""Runs and calls are appraised here, whichever source they came from."""
