"""Find the words that readers will find hard, and simpler ones to use instead."""

__version__ = "0.1.0"
