"""Sentences, tokens, and what a language's pack and rules say about them."""
