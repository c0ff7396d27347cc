"""Readers' ratings: the page that gathers them, and the level that is fitted to them."""
