"""Fixtures that every test file shares."""
