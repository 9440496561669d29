"""Subsystems."""
